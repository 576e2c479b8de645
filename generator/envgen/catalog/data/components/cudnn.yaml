summary: cuDNN, which has effect only with CUDA
kind: tool
only_with_cuda: true
providers:
  conda:
    versions: [7.6, 8.0, 8.1, 8.2, 8.3, 8.4, 8.8, 8.9, 9.2, 9.3, 9.7, 9.8, 9.9, 9.10, 9.11, 9.12,
               9.13, 9.14, 9.15, 9.16, 9.17, 9.18, 9.19, 9.20, 9.21, 9.22, 9.23, 9.25]
    prefix: /opt/cudnn
    packages: [cudnn@pin@]
    setup:
      - ln -s @prefix@/include/cudnn*.h /usr/local/include
      - ln -s @prefix@/lib/libcudnn*.so* /usr/local/lib
    # The names under which builds look for it.
    env:
      CUDNN_ROOT: "@prefix@"
      CUDNN_ROOT_DIR: "@prefix@"
      CUDNN_HOME: "@prefix@"
      CUDNN_PATH: "@prefix@"
      CUDNN_INCLUDE_DIR: "@prefix@/include"
      CUDNN_LIB_DIR: "@prefix@/lib"
    cases:
      - {when: {cuda.provider: conda}, prefix: /opt/cuda}
      - {when: {cuda: "<11"}, packages: [cudatoolkit=@cuda.major@.@cuda.minor@]}
      # cuDNN 7 has no build for CUDA 11, but has its own runtime linked in.
      - {when: {cuda: ">=11,<12", version: "<8"}, packages: [cudatoolkit=10.2]}
      - when: {cuda: ">=11,<12", version: [none, ">=8"]}
        packages: [cuda-version=@cuda.major@.@cuda.minor@]
      - when: {cuda: ">=12", cuda.provider: [apt, nvidia]}
        packages: [cuda-version=@cuda.major@]
check: |
  cat >main.cpp <<'END'
  #include <cudnn.h>
  #include <cstdio>
  int main() {
    int major = 0;
    std::printf("%d.%d.%d", CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL);
    return cudnnGetProperty(MAJOR_VERSION, &major) || major != CUDNN_MAJOR;
  }
  END
  c++ -I"$CUDA_HOME/include" main.cpp -o main -lcudnn
  ./main >version
  expect_version "$(cat version)"
