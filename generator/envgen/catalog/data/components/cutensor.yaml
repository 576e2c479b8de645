summary: cuTENSOR, which has effect only with CUDA
kind: tool
only_with_cuda: true
providers:
  conda:
    versions: [1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 2.0, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7]
    prefix: /opt/cutensor
    packages: [cutensor@pin@]
    setup:
      - ln -s @prefix@/include/cutensor* /usr/local/include
      - ln -s @prefix@/lib/libcutensor*.so* /usr/local/lib
    env: {CUTENSOR_ROOT: "@prefix@"}
    cases:
      - {when: {cuda.provider: conda}, prefix: /opt/cuda}
      - {when: {cuda: "<11.2"}, packages: [cudatoolkit=@cuda.major@.@cuda.minor@]}
      - {when: {cuda: ">=11.2,<12"}, packages: [cuda-version=@cuda.major@.@cuda.minor@]}
      - when: {cuda: ">=12", cuda.provider: [apt, nvidia]}
        packages: [cuda-version=@cuda.major@]
check: |
  cat >main.cpp <<'END'
  #include <cstdio>
  #include <cutensor.h>
  int main() {
    std::printf("%d.%d.%d", CUTENSOR_MAJOR, CUTENSOR_MINOR, CUTENSOR_PATCH);
    return cutensorGetVersion() != CUTENSOR_VERSION;
  }
  END
  c++ -I"$CUDA_HOME"/include{,/cccl} main.cpp -o main -lcutensor
  ./main >version
  expect_version "$(cat version)"
