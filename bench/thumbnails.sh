#!/usr/bin/env bash
# Times 512x512 thumbnails of a hundred small STL files: a shell loop over one ztile command, against
# `render --each` of another. The two may be the same.
#
#   bench/thumbnails.sh LOOP_ZTILE EACH_ZTILE [FOLDER]
#
# The models are those in FOLDER, or else generated gears of 640 to 4,600 triangles. Each time is the
# best of five runs into an empty folder, which take turns.
set -euo pipefail
loop_ztile=$(realpath "$1")
each_ztile=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
models=$(realpath "${3:-$work}")
cd "$work"

[ $# -gt 2 ] || python3 - << 'END'
from math import cos, pi, sin
from struct import pack

for number in range(100):
    steps = 80 + 5 * number

    def ring(step):
        angle = 2 * pi * (step % steps) / steps
        rim = 20 + 1.5 * cos(angle * (12 + number // 4))
        return [(r * cos(angle), r * sin(angle), z) for r, z in ((rim, 0), (rim, 8), (6, 8), (6, 0))]

    with open(f"gear{number:02}.stl", "wb") as file:
        file.write(pack("<80xI", 8 * steps))
        for step in range(steps):
            a, b = ring(step), ring(step + 1)
            for i in range(4):
                file.write(pack("<12x9f2x", *a[i - 1], *b[i - 1], *b[i]))
                file.write(pack("<12x9f2x", *a[i - 1], *b[i], *a[i]))
END

loop() {
  for model in "$models"/*.stl; do
    "$loop_ztile" render "$model" --size 512x512 -o "out/${model##*/}.png"
  done
}

each() { "$each_ztile" render --each "$models"/*.stl --size 512x512 -o 'out/{name}.png'; }

TIMEFORMAT='%R %U %S'
for _ in 1 2 3 4 5; do
  for way in loop each; do
    rm -rf out && mkdir out
    { time "$way" 2> messages; } 2>> "$way.times" || { cat messages >&2; exit 1; }
  done
done

awk '
  FNR == 1 || $1 < wall[FILENAME] { wall[FILENAME] = $1 }
  FNR == 1 || $2 + $3 < cpu[FILENAME] { cpu[FILENAME] = $2 + $3 }
  function row(title, loop, each) { printf "| %s | %.3f | %.3f | %.2f |\n", title, loop, each, loop / each }
  END {
    print "| seconds | shell loop | --each | ratio |"
    row("on the clock", wall["loop.times"], wall["each.times"])
    row("of CPU", cpu["loop.times"], cpu["each.times"])
  }' loop.times each.times
