#!/usr/bin/env bash
# Times the ztile command on generated surfaces, with and without a cache, and prints a row of
# docs/performance.md for each size.
#
#   bench/large_models.sh ZTILE FOLDER MILLIONS...
#
# FOLDER needs 66 bytes of disk for each triangle of the largest. Times are seconds from start to
# exit. A cold run first drops the files from the system's cache, and a warm one is the best of three.
set -euo pipefail
ztile=$(realpath "$1")
work=$(mktemp -d -p "$2")
trap 'rm -r "$work"' EXIT
cd "$work"
shift 2

seconds() {
  local TIMEFORMAT=%R
  { time "$ztile" "$@" 2> messages; } 2>&1 || { cat messages >&2; return 1; }
}

cold() {
  for file in model.ply*; do dd if="$file" iflag=nocache count=0 status=none; done
  seconds "$@"
}

warm() { for _ in 1 2 3; do seconds "$@"; done | sort -n | sed -n 1p; }

depth=(render model.ply --size 1920x1080 --depth depth.npy)
picture=(render model.ply --size 1920x1080 -o picture.png)

echo '| million triangles | streamed depth | prepare | cache, bytes a triangle | depth, cold | depth, warm | picture, cold | picture, warm |'
for millions; do
  rm -f model.ply*
  "$ztile" generate surface --triangles "${millions}M" -o model.ply 2> messages
  sync model.ply
  row=("$millions" "$(seconds "${depth[@]}")")
  mv depth.npy streamed.npy
  row+=("$(seconds prepare model.ply)")
  row+=("$(awk "BEGIN { printf \"%.1f\", $(stat -c %s model.ply.ztile) / ${millions}e6 }")")
  row+=("$(cold "${depth[@]}")" "$(warm "${depth[@]}")")
  cmp depth.npy streamed.npy
  row+=("$(cold "${picture[@]}")" "$(warm "${picture[@]}")")
  printf '| %s ' "${row[@]}"
  echo '|'
done
