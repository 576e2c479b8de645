summary: NCCL, for several GPUs, which has effect only with CUDA
kind: tool
only_with_cuda: true
providers:
  conda:
    versions: [2.7, 2.8, 2.9, 2.10, 2.11, 2.12, 2.13, 2.14, 2.15, 2.17, 2.18, 2.19, 2.20, 2.21,
               2.22, 2.23, 2.24, 2.25, 2.26, 2.27, 2.28, 2.29, 2.30, 2.32]
    prefix: /opt/nccl
    packages: [nccl@pin@]
    setup:
      - ln -s @prefix@/include/nccl* /usr/local/include
      - ln -s @prefix@/lib/libnccl*.so* /usr/local/lib
      # It needs a newer libstdc++ than most bases have. ldconfig takes the newer of the two.
      - cp -n @prefix@/lib/libstdc++.so.6.* /usr/lib/@arch@-linux-gnu
    env: {NCCL_ROOT: "@prefix@", NCCL_HOME: "@prefix@"}
    cases:
      - {when: {cuda.provider: conda}, prefix: /opt/cuda}
      - {when: {cuda: "<11.2"}, packages: [cudatoolkit=@cuda.major@.@cuda.minor@]}
      - {when: {cuda: ">=11.2,<12"}, packages: [cuda-version=@cuda.major@.@cuda.minor@]}
      - when: {cuda: ">=12", cuda.provider: [apt, nvidia]}
        packages: [cuda-version=@cuda.major@]
check: |
  cat >main.cpp <<'END'
  #include <cstdio>
  #include <nccl.h>
  int main() {
    int version = 0;
    std::printf("%d.%d.%d", NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH);
    return ncclGetVersion(&version) != ncclSuccess || version != NCCL_VERSION_CODE;
  }
  END
  c++ -I"$CUDA_HOME"/include{,/cccl} main.cpp -o main -lnccl
  ./main >version
  expect_version "$(cat version)"
