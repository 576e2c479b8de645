#!/bin/sh
# Sourced: puts what `setup` installs, and envgen's own commands, on the search paths.
export PATH="/envgen/bin:$ENVGEN_STATE/venv/bin:$ENVGEN_PREFIX/bin:$PATH"
export CMAKE_PREFIX_PATH="$ENVGEN_PREFIX${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
export PKG_CONFIG_PATH="$ENVGEN_PREFIX/lib/pkgconfig:$ENVGEN_PREFIX/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
export CPATH="$ENVGEN_PREFIX/include${CPATH:+:$CPATH}"
export LIBRARY_PATH="$ENVGEN_PREFIX/lib:$ENVGEN_PREFIX/lib64${LIBRARY_PATH:+:$LIBRARY_PATH}"
export LD_LIBRARY_PATH="$ENVGEN_PREFIX/lib:$ENVGEN_PREFIX/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
