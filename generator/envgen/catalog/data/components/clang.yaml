summary: Clang, with libstdc++, OpenMP and the sanitizers
kind: compiler
axis: compiler
aliases: {clang++: clang, clangxx: clang, llvm: clang}
traits:
  any: {std: 2026}
  "<17": {std: 2023}
  "<12": {std: 2020}
providers:
  apt:
    versions:
      debian:11: ["9.0", "11.0", "13.0", "16.0"]
      debian:12: ["13.0", "14.0", "15.0", "16.0", "19.1"]
      debian:13: ["17.0", "18.1", "19.1", "22.1"]
      ubuntu:18.04: [7, 8, 9, 10]
      ubuntu:20.04: [7, 8, 9, 10, 11, 12, 18]
      ubuntu:22.04: [11, 12, 13, 14, 15]
      ubuntu:24.04: [14, 15, 16, 17, 18, 19, 20]
    packages: [clang-@major@, libomp-@major@-dev]
    setup:
      - ln -s /usr/bin/clang-@major@ /usr/local/bin/clang
      - ln -s /usr/bin/clang++-@major@ /usr/local/bin/clang++
    cases:
      # Before these, the sanitizers come with the compiler's own package.
      - {when: {base: [debian, ubuntu:24.04], version: ">=14"}, packages: [libclang-rt-@major@-dev]}
      - {when: {base: ubuntu:20.04, version: ">=18"}, packages: [libclang-rt-@major@-dev]}
env: {CC: clang, CXX: clang++}
setup:
  - ln -s clang /usr/local/bin/cc
  - ln -s clang++ /usr/local/bin/c++
check: |
  cat >main.cpp <<'END'
  #include <iostream>
  #include <omp.h>
  #include <string>
  int main() {
    std::cout << std::to_string(__clang_major__) << '.' << __clang_minor__ << '.'
              << __clang_patchlevel__;
    return omp_get_max_threads() < 1;
  }
  END
  c++ -fopenmp main.cpp -o main
  expect_version "$(./main)"
  echo 'int main(void) { return __clang_major__ != @major@; }' >main.c
  cc -fsanitize=address main.c -o main
  cc -fsanitize=undefined main.c -o main
  ./main
