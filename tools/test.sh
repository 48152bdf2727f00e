#!/usr/bin/env bash
# Does what setup.sh does, and then runs the tests. Any arguments are further packages to install.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh libcmocka-dev libopenmpi-dev openmpi-bin locales "$@"
ctest --test-dir build --output-on-failure --no-tests=error
