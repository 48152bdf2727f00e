#!/usr/bin/env bash
# Does what `setup.sh --bench` does, and then runs the tests, those of the Python package too. Any
# arguments are further packages to install.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh --bench libcmocka-dev libtinyexr-dev libopenmpi-dev openmpi-bin locales \
  python3-dev python3-numpy python3-pil python3-pytest "$@"
cmake -S . -B build -DZTILE_PYTHON=ON -DPython_EXECUTABLE=/usr/bin/python3
# setup.sh goes on when an optional part fails to build, but here that is a failure.
cmake --build build
ctest --test-dir build --output-on-failure --no-tests=error
