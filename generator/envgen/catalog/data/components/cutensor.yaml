summary: cuTENSOR, which has effect only with CUDA
kind: tool
only_with_cuda: true
providers:
  conda:
    versions: [1.7, 2.5, 2.6]
    prefix: /opt/cutensor
    packages: [cutensor@pin@]
    setup:
      - ln -s @prefix@/include/cutensor* /usr/local/include
      - ln -s @prefix@/lib/libcutensor*.so* /usr/local/lib
    env: {CUTENSOR_ROOT: "@prefix@"}
    cases:
      - {when: {cuda.provider: conda}, prefix: /opt/cuda}
      - {when: {cuda.provider: [apt, nvidia]}, packages: [cuda-version=@cuda.major@]}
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
rules:
  cutensor-cuda:
    when:
      - {cuda: "<12", cutensor: any}
      - {cutensor: ["1.7", "2.6"], cuda: ">=13"}
      - {cutensor: "2.5", cuda: "<13"}
    reason: conda-forge has no cuTENSOR @cutensor@ for CUDA @cuda@
    source: the builds on conda-forge
