#!/bin/bash
# The CUDA stages of `doctor --full`. $1 names one, and its last line of output is its summary.
# CUBLAS is ON or OFF, DRIVER is stub or host, and GPU is empty unless one is attached.
set -eu -o pipefail

with_nvcc() {
  local flags=() each number
  for each in ${CUDAARCHS//;/ }; do
    number=${each%-*}
    case $each in
      [0-9]*) flags+=("-gencode=arch=compute_$number,code=[sm_$number,compute_$number]") ;;
      *) flags+=("-arch=$each") ;;
    esac
  done
  nvcc "${flags[@]}" kernel.cu -o kernel
  echo "$(nvcc --version | grep -o 'release .*'), for architecture $CUDAARCHS"
}

with_cmake() {
  mkdir -p build
  cd build
  cmake -GNinja --no-warn-unused-cli "-DCUBLAS=$CUBLAS" "-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS" ..
  cmake --build .
  echo "$(cmake --version | sed -n 1p), with cuBLAS $CUBLAS"
}

# These two take whatever was built.
load() {
  local program answer
  for program in kernel build/kernel; do
    if [ -e $program ]; then answer=$(./$program); fi
  done
  if [ ! -e build/driver ]; then
    echo "$answer"
  elif [ "$DRIVER$GPU" = host ] && [[ $(ldd build/driver) = *'libcuda.so.1 => not found'* ]]; then
    echo "$answer; there is no libcuda.so.1, as is right with driver: host and no GPU"
  else
    answer+="; $(build/driver)"
    echo "$answer"
  fi
}

run() {
  local program
  for program in kernel build/kernel; do
    if [ -e $program ]; then ./$program run; fi
  done
  echo "the results are right on $GPU"
}

"$1" | tee output.txt
