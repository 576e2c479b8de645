summary: PyTorch, for Python and for CMake's find_package(Torch)
stands_for: [torch, torchvision, torchaudio]
cuda_libs: [nvrtc, nvtx] # its CMake package links them
# `cuda` is the CUDA that PyPI's wheel is built with, and `dialect` is the C++ of the check.
# `python` and `released` only guide the choice of a version that the matrix leaves open.
traits:
  any: {dialect: 17}
  ">=1.13": {std: 2014}
  ">=2.1": {std: 2017}
  ">=2.13": {dialect: 20}
  ">=2.14": {std: 2020}
  ">=1.13,<=2.0": {cuda: 11}
  ">=2.1,<=2.10": {cuda: 12}
  ">=2.11,<=2.16": {cuda: 13}
  "1.13": {released: "2022-10-28", python: ">=3.7,<=3.11"}
  "2.0": {released: "2023-03-15", python: ">=3.8,<=3.11"}
  "2.1": {released: "2023-10-04", python: ">=3.8,<=3.11"}
  "2.2": {released: "2024-01-30", python: ">=3.8,<=3.12"}
  "2.3": {released: "2024-04-24", python: ">=3.8,<=3.12"}
  "2.4": {released: "2024-07-24", python: ">=3.8,<=3.12"}
  "2.5": {released: "2024-10-17", python: ">=3.9,<=3.12"}
  "2.6": {released: "2025-01-29"}
  ">=2.6,<=2.8": {python: ">=3.9,<=3.13"}
  ">=2.9": {python: ">=3.10"}
# Without CUDA it is conda-forge's build for the CPU, which is far smaller. PyPI's serves for a
# release that conda-forge skipped, and for the newest ones, which reach PyPI first.
providers:
  conda:
    when: {cuda: none, pytorch: ["<2.15", "=any", none]}
    versions: [1.13, 2.0, 2.1, 2.3, 2.4, 2.5, 2.6, 2.7, 2.8, 2.9, 2.10, 2.11, 2.12, 2.13, 2.14]
    default: 2.6
    needs: python@conda
    packages: [pytorch @version@.* cpu*]
    env:
      Torch_DIR: /opt/conda/lib/python3.@python.minor@/site-packages/torch/share/cmake/Torch
    cases:
      - {when: {version: ">=2.1"}, env: {Torch_DIR: /opt/conda/share/cmake/Torch}}
      # PyPI's builds of these need CUDA's libraries.
      - {when: {pytorch.torchvision: any}, packages: [torchvision * cpu*]}
      - {when: {pytorch.torchaudio: any}, packages: [torchaudio * cpu*]}
  pip:
    when: [{cuda: any}, {pytorch: ["2.2", ">=2.15"]}]
    versions: [1.13, 2.0, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7, 2.8, 2.9, 2.10, 2.11, 2.12, 2.13,
               2.14, 2.15, 2.16]
    default: 2.6
    needs: python
    packages: [torch@pin@]
    env:
      VIRTUAL_ENV: "@venv@"
      Torch_DIR: "@venv@/lib/python3.@python.minor@/site-packages/torch/share/cmake/Torch"
    cases:
      - {when: {version: "<2.3"}, packages: [numpy<2]}
      # ATen's CUDA headers include these, which its wheels bring. The toolkit's own come first.
      - when: {cuda: any}
        paths:
          CPLUS_INCLUDE_PATH:
            - "@venv@/lib/python3.@python.minor@/site-packages/nvidia/cublas/include"
            - "@venv@/lib/python3.@python.minor@/site-packages/nvidia/cusparse/include"
            - "@venv@/lib/python3.@python.minor@/site-packages/nvidia/cusolver/include"
            - "@venv@/lib/python3.@python.minor@/site-packages/nvidia/cu13/include"
check: |
  test -f "$Torch_DIR/TorchConfig.cmake"
  read -r version abi < <(python -c 'import torch
  assert torch.ones(2).sum() == 2
  print(torch.__version__, int(torch.compiled_with_cxx11_abi()))')
  expect_version "${version%%[a-z+]*}"
  cat >main.cpp <<'END'
  #include <c10/core/Device.h>
  int main() { return c10::Device(std::string("cpu")).str() != "cpu"; }
  END
  root=${Torch_DIR%/share/*}
  c++ -std=c++@pytorch.dialect@ -D_GLIBCXX_USE_CXX11_ABI="$abi" -I"$root/include" main.cpp -o main \
    -L"$root/lib" -Wl,-rpath,"$root/lib" -lc10
  ./main
