summary: NVIDIA's CUDA toolkit
kind: tool
# What each release accepts: the newest gcc, clang and C++ standard, and its GPU architectures.
# `arch` and `torch_arch` are the default architecture. Later entries refine earlier ones.
# No limit reaches past the releases that it is known for.
traits:
  ">=10.0,<=10.2": {gcc: 8, clang: 7, std: 2014, sm: 30 32 35 37 50 52 53 60 61 62 70 72 75}
  "10.0": {gcc: 7, clang: 6}
  "10.2": {clang: 8}
  ">=11.0,<=11.8": {gcc: 10, std: 2017, sm: 35 37 50 52 53 60 61 62 70 72 75 80 86 87}
  "11.0": {gcc: 9, clang: 9, sm: 35 37 50 52 53 60 61 62 70 72 75 80}
  ">=11.1,<=11.3": {clang: 11, sm: 35 37 50 52 53 60 61 62 70 72 75 80 86}
  "11.1": {clang: 10}
  ">=11.4,<=11.5": {clang: 12}
  ">=11.6,<=11.7": {gcc: 11, clang: 13}
  "11.8": {gcc: 11, clang: 14, sm: 35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90}
  ">=12.0,<=12.6": {gcc: 12, std: 2020, sm: 50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a}
  "12.0": {clang: 14}
  "12.1": {clang: 15}
  ">=12.2,<=12.3": {clang: 16}
  ">=12.4,<=12.5": {gcc: 13, clang: 17}
  "12.6": {gcc: 13, clang: 18}
  ">=12.8,<=12.9": {gcc: 14, clang: 19, std: 2020}
  "12.8":
    sm: 50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a 100 100a 101 101a 120 120a
  "12.9":
    sm: >-
      50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a 100 100a 100f 101 101a 101f 103 103a 103f
      120 120a 120f 121 121a 121f
  ">=13.0,<=13.3":
    gcc: 15
    clang: 21
    std: 2020
    sm: >-
      75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f
      121 121a 121f
  "13.0": {clang: 20}
  "13.3": {std: 2023}
  ">=13.4,<=13.5": {gcc: 16, clang: 22}
  "<12.8": {arch: 61, torch_arch: 6.1}
  ">=12.8": {arch: 75, torch_arch: 7.5}

providers:
  conda:
    versions: [12.0, 12.1, 12.2, 12.3, 12.4, 12.5, 12.6, 12.8, 12.9, 13.0, 13.1, 13.2]
    default: {debian:13: 13.0, ubuntu:26.04: 13.2, any: 12.9}
    # On the other bases, these two come from NVIDIA's repository unless the value says @conda.
    when:
      - {cuda: "!=12.3,!=12.5"}
      - {cuda: "12.3", base: [debian:13, ubuntu:18.04, ubuntu>=24.04]}
      - {cuda: "12.5", base: [debian:13, ubuntu:18.04, ubuntu>=26.04]}
    prefix: /opt/cuda
    packages: [cuda-version=@major@.@minor@, cuda-nvcc-impl, cuda-cudart-dev]
    files:
      /etc/ld.so.conf.d/cuda.conf: |
        /usr/local/cuda/lib64
    comment: >-
      CMake recognises a toolkit only in NVIDIA's layout, so /usr/local/cuda imitates that. FindCUDA
      takes the directory below targets for the toolkit, and nvcc works there only beside its files.
    setup:
      - mkdir /usr/local/cuda
      - ln -s /opt/cuda/{bin,nvvm,targets} /opt/cuda/targets/@cuda_target@-linux/include /usr/local/cuda
      - ln -s targets/@cuda_target@-linux/lib /usr/local/cuda/lib64
      - mkdir -p /opt/cuda/targets/@cuda_target@-linux/bin
      - ln -sfn /opt/cuda/bin/* /opt/cuda/targets/@cuda_target@-linux/bin
      - ln -sfT lib /opt/cuda/targets/@cuda_target@-linux/lib64
    cases:
      - {when: {version: "12.0"}, packages: [cuda-driver-dev_linux-@conda_arch@]}
      - {when: {version: ">12.0"}, packages: [cuda-driver-dev]}
      # cuda-version is older than conda-forge's nvcc, so alone it would hide what is missing.
      - {when: {version: "<12"}, packages: [cuda-nvcc-impl=@major@.@minor@]}
      - when: {driver: host}
        packages: [cuda-libraries-dev, cuda-cuobjdump, cuda-nvdisasm, cuda-cupti-dev, cuda-nvml-dev,
                   cuda-nvtx-dev, cuda-sanitizer-api]

  apt:
    versions: {debian:11: 11.2, debian:12: 11.8, debian:13: 12.4}
    platforms: linux/amd64
    non_free: true
    packages: [nvidia-cuda-toolkit]
    env: {CUDA_HOME: /usr, CUDA_PATH: /usr, CUDA_ROOT: /usr, CUDA_TOOLKIT_ROOT_DIR: /usr}
    comment: >-
      Debian's toolkit pulls in a real driver library, which would hide the stub or the host's
      driver, so its links are removed. Builds look for the libraries and stubs in $CUDA_HOME/lib64,
      and conda's linker does not search Debian's directory. nvcc is pointed at this image's
      compiler.
    setup:
      - rm -f /usr/lib/x86_64-linux-gnu/libcuda.so /usr/lib/x86_64-linux-gnu/libcuda.so.1
      - mkdir -p /usr/lib64
      - ln -s /usr/lib/x86_64-linux-gnu/stubs /usr/lib64/stubs
      - dpkg -L nvidia-cuda-dev | grep -E '^/usr/lib/x86_64-linux-gnu/lib[^/]+[.](so|a)$'
        | xargs ln -s -t /usr/lib64
      - ln -sf /usr/local/bin/cc /usr/lib/nvidia-cuda-toolkit/bin/gcc
      - ln -sf /usr/local/bin/c++ /usr/lib/nvidia-cuda-toolkit/bin/g++
    cases:
      # The default driver is in the security suite, which has lost its files since the release ended.
      - when: {base: debian:11}
        packages: [libnvidia-tesla-470-cuda1, libnvidia-tesla-470-ml1]
      - when: {driver: stub}
        paths: {LIBRARY_PATH: /usr/lib/x86_64-linux-gnu/stubs}
        setup:
          - mkdir /usr/local/lib/cuda-stub
          - ln -s /usr/lib/x86_64-linux-gnu/stubs/libcuda.so /usr/local/lib/cuda-stub/libcuda.so.1

  nvidia:
    versions:
      ubuntu:18.04: [10.0, 10.1, 10.2, 11.0, 11.1, 11.2, 11.3, 11.4, 11.5, 11.6, 11.7, 11.8, 12.0,
                     12.1]
      ubuntu:20.04: [11.0, 11.1, 11.2, 11.3, 11.4, 11.5, 11.6, 11.7, 11.8, 12.0, 12.1, 12.2, 12.3,
                     12.4, 12.5, 12.6, 12.8, 12.9]
      ubuntu:22.04: [11.7, 11.8, 12.0, 12.1, 12.2, 12.3, 12.4, 12.5, 12.6, 12.8, 12.9, 13.0, 13.1,
                     13.2, 13.3, 13.4, 13.5]
      ubuntu:24.04: [12.5, 12.6, 12.8, 12.9, 13.0, 13.1, 13.2, 13.3, 13.4, 13.5]
      ubuntu:26.04: [13.3, 13.4, 13.5]
      debian:11: [11.5, 11.6, 11.7, 11.8, 12.0, 12.1, 12.2, 12.3, 12.4, 12.5, 12.6]
      debian:12: [12.3, 12.4, 12.5, 12.6, 12.8, 12.9, 13.0]
      debian:13: [13.1, 13.2, 13.3, 13.4, 13.5]
    platforms: linux/amd64
    files:
      /etc/ld.so.conf.d/cuda.conf: |
        /usr/local/cuda/lib64
    comment: Builds expect the toolkit at /usr/local/cuda, and the loader must find its libraries.
    setup: [ln -sfn cuda-@major@.@minor@ /usr/local/cuda]
    cases:
      - when: {base: [debian<13, ubuntu<26.04]}
        comment: >-
          CUDA comes from NVIDIA's apt repository, since NVIDIA deletes its images of old releases.
          The key 3bf863cc replaced 7fa2af80 in April 2022. Do not install cuda-keyring as well: apt
          refuses a repository that is listed with two keyrings.
        repositories:
          - &repository
            name: nvidia
            url: https://developer.download.nvidia.com/compute/cuda/repos
            path: "@base.nvidia@/x86_64"
            key: 3bf863cc.pub
            fingerprint: EB693B3035CD5710E231E123A4B469963BF863CC
      - when: {base: debian:13}
        comment: >-
          CUDA comes from NVIDIA's apt repository. Debian 13's apt rejects NVIDIA's usual key,
          3bf863cc, for its SHA-1 signature, so this repository has a key of its own.
        repositories:
          - <<: *repository
            key: 8793F200.pub
            fingerprint: 02182E60104FCDC26EAE1B8597A5D4CB8793F200
      - when: {base: ubuntu:26.04}
        comment: >-
          CUDA comes from NVIDIA's apt repository, which has a key of its own for Ubuntu 26.04.
        repositories:
          - <<: *repository
            key: 60DF8A40.pub
            fingerprint: 14BAFBC7562AD710CA04E69905FBB6DA60DF8A40
      - when: {driver: stub}
        packages: [cuda-nvcc-@major@-@minor@, cuda-cudart-dev-@major@-@minor@]
      - when: {driver: host}
        packages: [cuda-toolkit-@major@-@minor@]
      # These two releases share one cuBLAS package, and apt would take 10.2's for both.
      - when: {driver: host, version: "10.1"}
        packages: [libcublas-dev=10.2.1.243-1, libcublas10=10.2.1.243-1]
      # CUPTI's directory GL stays where it is, since it would hide the system's.
      - when: {version: "<=11.0"}
        comment: This release keeps CUPTI in extras/, so it is linked into include and lib64.
        setup:
          - >-
            find /usr/local/cuda/ -maxdepth 4 -path '*/extras/CUPTI/include/*.h'
            -exec cp -sn -t /usr/local/cuda/include {} +
          - >-
            find /usr/local/cuda/ -maxdepth 4 -path '*/extras/CUPTI/lib64/lib*'
            -exec cp -sn -t /usr/local/cuda/lib64 {} +

env:
  CUDAARCHS: "@cuda.arch@"
  CUDAHOSTCXX: /usr/local/bin/c++
  TORCH_CUDA_ARCH_LIST: "@cuda.torch_arch@"
  NVIDIA_DRIVER_CAPABILITIES: compute,utility
cases:
  - check: |
      nvcc --version | tee version
      grep -qF 'release @major@.@minor@,' version
  # clang has a check of its own, and may be too new for nvcc.
  - when: {cuda_compiler: [none, nvcc]}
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
      nvcc -arch=sm_@cuda.arch@ main.cu -o main
      ./main
  - check: |
      check_library() {
        echo "#include <$1>" >library.cpp
        echo "void *volatile used = (void *)${3:-0}; int main() {}" >>library.cpp
        c++ -I"$CUDA_HOME"/{,include/cccl,include} library.cpp -o library ${2:+"-l$2"} -ldl
        ./library
      }
  - when: {cuda.provider: [conda, nvidia]}
    env:
      CUDA_HOME: /usr/local/cuda
      CUDA_PATH: /usr/local/cuda
      CUDA_ROOT: /usr/local/cuda
      CUDA_TOOLKIT_ROOT_DIR: /usr/local/cuda
    paths: {PATH: /usr/local/cuda/bin, LIBRARY_PATH: /usr/local/cuda/lib64}
  # nvcc runs `gcc` and `g++` unless told otherwise, and before 11.5 it reads no such variable.
  - when: {cuda.provider: [conda, nvidia], clang: any, version: ">=11.5"}
    env: {NVCC_PREPEND_FLAGS: -ccbin=/usr/local/bin/c++}
  - when: {cuda.provider: nvidia, clang: any, version: "<11.5"}
    comment: This nvcc runs `gcc` and `g++` by name, so those lead to clang in its own directory.
    setup:
      - ln -s /usr/local/bin/cc /usr/local/cuda/bin/gcc
      - ln -s /usr/local/bin/c++ /usr/local/cuda/bin/g++
  - when: {cuda.provider: [conda, nvidia], driver: stub}
    paths: {LIBRARY_PATH: /usr/local/cuda/lib64/stubs}
    setup:
      - mkdir /usr/local/lib/cuda-stub
      - ln -s /usr/local/cuda/lib64/stubs/libcuda.so /usr/local/lib/cuda-stub/libcuda.so.1
  - when: {driver: host}
    comment: >-
      The image has no driver, and the toolkit's stub is kept off the loader's path. A program that
      needs libcuda.so.1 starts only when `docker run --gpus` mounts the host's driver.
  - when: {driver: stub}
    comment: >-
      The stub lets programs link and start with no driver; every CUDA call then fails. Programs
      need the name libcuda.so.1, but the toolkit ships only libcuda.so, hence the link. The loader
      finds that link through one file in /etc/ld.so.conf.d, and not through LD_LIBRARY_PATH, where
      it would hide a real driver. To run on a GPU, delete that file and run ldconfig.
    files:
      "@cuda_stub_conf@": |
        /usr/local/lib/cuda-stub
    check: |
      test -e "$CUDA_HOME/lib64/stubs/libcuda.so"
      printf '#include <cuda.h>\nint main() { cuInit(0); }\n' >driver.cpp
      c++ -I"$CUDA_HOME/include" driver.cpp -o driver -lcuda
      ./driver
