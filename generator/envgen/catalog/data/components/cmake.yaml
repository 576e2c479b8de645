summary: CMake, which every environment has
kind: tool
providers:
  apt:
    versions:
      debian:11: 3.18.4
      debian:12: 3.25.1
      debian:13: 3.31.6
      ubuntu:18.04: 3.10.2
      ubuntu:20.04: 3.16.3
      ubuntu:22.04: 3.22.1
      ubuntu:24.04: 3.28.3
      ubuntu:26.04: 4.2.3
    packages: [cmake]
    cases:
      - when: {conda: true}
        comment: Put this CMake on PATH, before any that another package brings.
        setup: [ln -s /usr/bin/cmake /usr/bin/cpack /usr/bin/ctest /usr/local/bin]
  conda:
    versions: [3.5, 3.10, 3.12, 3.14, 3.15, 3.16, 3.17, 3.18, 3.19, 3.20, 3.21, 3.22, 3.23, 3.24,
               3.25, 3.26, 3.27, 3.28, 3.29, 3.30, 3.31, 4.0, 4.1, 4.2, 4.3, 4.4]
    default: 3.31
    prefix: /opt/cmake
    packages: [cmake@pin@]
    comment: Put this CMake on PATH, before any that another package brings.
    setup: ["ln -s /opt/cmake/bin/{cmake,cpack,ctest} /usr/local/bin"]
# Unless the matrix names a version, a package's build may have pip install a CMake before this one.
check: |
  expect_version "$(PATH=${PATH/"/opt/venv/bin:"} cmake --version | sed -n '1s/.* //p')"
  echo 'int main(void) { return 0; }' >main.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.5...3.31)' 'project(check C)' \
    'add_executable(main main.c)' >CMakeLists.txt
  cmake -G Ninja .
  cmake --build .
  ./main
