#!/bin/bash
# Builds the package in build_out. An argument names another target than `package`, such as `install`.
set -e
cd -- "$(dirname -- "$0")"
rm -rf build_out
cmake --preset=default
target=package
if grep -qiE '^ASCEND_PACK_SHARED_LIBRARY:BOOL=(true|on|1)$' build_out/CMakeCache.txt; then target=install; fi
cmake --build build_out --target binary -j "$(nproc)"
cmake --build build_out --target "${1:-$target}" -j "$(nproc)"
