#!/bin/bash
# repair-wheel TAG WHEEL
# Replaces a wheel with the one that auditwheel makes of it. One with no compiled code stays.
set -e
tag=$1 wheel=$2
[[ $wheel != *-none-any.whl ]] || exit 0
repaired=$(mktemp -d)
# The driver's library is the user's own, wherever the wheel goes.
LD_LIBRARY_PATH=$LD_LIBRARY_PATH:/opt/conda/lib auditwheel repair --plat "$tag" --only-plat \
  --exclude libcuda.so.1 --wheel-dir "$repaired" "$wheel"
rm "$wheel"
mv "$repaired"/*.whl "$(dirname "$wheel")"
