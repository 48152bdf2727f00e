#!/usr/bin/env bash
# On Debian: installs what drawing needs, builds into build/ and draws knot.png.
#
#   tools/setup.sh [--bench] [PACKAGE...]
#
# --bench also installs what it can of the libraries of ztile-bench and its peers. Any other
# arguments are further packages to install.
set -euo pipefail
cd "$(dirname "$0")/.."

drawing=(build-essential cmake pkg-config libsimde-dev libassimp-dev libfast-float-dev
  libjansson-dev libspng-dev libstb-dev libturbojpeg0-dev zlib1g-dev libdraco-dev libmeshoptimizer-dev
  libwebp-dev libzip-dev libexpat1-dev libmicrohttpd-dev)

apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
((EUID == 0)) || apt=(sudo "${apt[@]}")
updated=false

install_missing() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  # An unrelated source that cannot be reached fails the update, and need not fail the install.
  $updated || "${apt[@]}" update || true
  updated=true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

go_on_without() { echo "setup.sh: going on without $1" >&2; }

options=()
if [[ ${1-} == --bench ]]; then
  shift
  options=(-DZTILE_BENCH=ON)
fi

install_missing "${drawing[@]}" "$@"
if ((${#options[@]})); then
  install_missing libbenchmark-dev || go_on_without ztile-bench
  install_missing libegl-dev libgl-dev libegl-mesa0 libgl1-mesa-dri || go_on_without llvmpipe
  install_missing libembree-dev || go_on_without Embree
fi

# A library that is installed but broken can fail the search for it.
if ! cmake -S . -B build "${options[@]}"; then
  go_on_without ztile-bench
  cmake -S . -B build -DZTILE_BENCH=OFF
fi
build=(cmake --build build --parallel "$(nproc)")
"${build[@]}" --target ztile_command ztile_shared ztile_io_shared
"${build[@]}" || go_on_without "the optional part that failed to build above"
build/bin/ztile render data/knot.ply
