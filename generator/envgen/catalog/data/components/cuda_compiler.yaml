summary: What compiles .cu files, which has effect only with CUDA
kind: tool
only_with_cuda: true
values: [nvcc, clang]
aliases: {clang++: clang}
providers:
  apt:
cases:
  - when: {cuda_compiler: clang}
    env: {CUDACXX: /usr/local/bin/clang++}
    check: |
      cat >main.cu <<'END'
      #include <string>
      __global__ void twice(int *number) { *number *= 2; }
      int main() {
        int devices = 0;
        if (cudaGetDeviceCount(&devices) == cudaSuccess && devices < 0) twice<<<1, 1>>>(nullptr);
        return std::to_string(devices).empty();
      }
      END
      $CUDACXX --cuda-gpu-arch=sm_@cuda.arch@ main.cu -o main -lcudart
      ./main
  - when: {cuda_compiler: clang, cuda.provider: [conda, nvidia]}
    setup: [echo --cuda-path=/usr/local/cuda -Wno-unknown-cuda-version >>/etc/clang.cfg]
  # The newer driver needs clang-linker-wrapper, which is in another package.
  - when: {cuda_compiler: clang, clang: ">=20"}
    setup: [echo --no-offload-new-driver >>/etc/clang.cfg]
  # clang's own headers include cuRAND's.
  - when: {cuda_compiler: clang, cuda.provider: conda}
    prefix: /opt/cuda
    packages: {conda: [cuda-cccl, libcurand-dev]}
  - when: {cuda_compiler: clang, cuda.provider: nvidia, cuda: ">=11"}
    packages: [libcurand-dev-@cuda.major@-@cuda.minor@]
  - when: {cuda_compiler: clang, cuda.provider: nvidia, cuda: "<11"}
    packages: [cuda-curand-dev-@cuda.major@-@cuda.minor@]
rules:
  clang-cuda-compiler:
    when: {compiler: "!=clang", cuda_compiler: clang}
    reason: clang compiles a .cu file's host code too, so the compiler must be clang, not @compiler@
    source: CMake's manual
  clang-cuda:
    when:
      - {clang: "<16", cuda: "12", cuda_compiler: clang}
      - {clang: "<22", cuda: ">=13", cuda_compiler: clang}
    reason: "@compiler@ cannot compile with the headers and tools of CUDA @cuda@"
    source: real compiles of clang 14, 15, 16 and 19 with CUDA 12, and of 21 and 22 with 13.0
  clang-cuda-cmake:
    when: {cmake: "<3.18", cuda_compiler: clang}
    level: warn
    reason: CMake @cmake@ does not know clang as a CUDA compiler
    source: CMake's release notes
