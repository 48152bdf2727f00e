#!/usr/bin/env bash
# On Debian or Ubuntu: installs what is missing, builds into build/ and draws knot.png.
# Any arguments are further packages to install.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(build-essential cmake pkg-config libsimde-dev libassimp-dev libdeflate-dev
  libfast-float-dev libjansson-dev libspng-dev libstb-dev libtinyexr-dev libturbojpeg0-dev
  libbenchmark-dev libegl-dev libgl-dev libegl-mesa0 libgl1-mesa-dri libembree-dev "$@")

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
if ((${#missing[@]})); then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
fi

cmake -S . -B build
cmake --build build --parallel "$(nproc)"
build/bin/ztile render data/knot.ply
