summary: Clang, with libstdc++, OpenMP and the sanitizers
comment: Make this release the default cc and c++, since /usr/local/bin comes first on PATH.
kind: compiler
axis: compiler
aliases: {clang++: clang, clangxx: clang, llvm: clang}
# `std` is its newest C++ standard. `gcc` is the release whose libstdc++ conda-forge's clang gets:
# one that it can compile, and so can each nvcc that accepts it.
traits:
  any: {std: 2026, gcc: 15}
  "<20": {gcc: 14}
  "<19": {gcc: 13}
  "<17": {std: 2023, gcc: 12}
  "<15": {gcc: 11.3} # Later builds keep their headers where clang 14 does not look.
  "<13": {gcc: 10}
  "<12": {std: 2020}
  "<11": {gcc: 9.4} # Clang rejects the <valarray> of 9.5.
  "<9": {gcc: 8}
providers:
  apt:
    versions:
      debian:11: ["9.0", "11.0", "13.0", "16.0"]
      debian:12: ["13.0", "14.0", "15.0", "16.0", "19.1"]
      debian:13: ["17.0", "18.1", "19.1", "22.1"]
      ubuntu:18.04: [6, 7, 8, 9, 10]
      ubuntu:20.04: [7, 8, 9, 10, 11, 12, 18]
      ubuntu:22.04: [11, 12, 13, 14, 15]
      ubuntu:24.04: [14, 15, 16, 17, 18, 19, 20]
      ubuntu:26.04: [17, 18, 19, 20, 21, 22]
    cases:
      - when: {version: ">=7"}
        packages: [clang-@major@, libomp-@major@-dev]
        setup:
          - ln -s /usr/bin/clang-@major@ /usr/local/bin/clang
          - ln -s /usr/bin/clang++-@major@ /usr/local/bin/clang++
      - when: {version: "<7"}
        packages: [clang-@major@.0, libomp-dev]
        setup:
          - ln -s /usr/bin/clang-@major@.0 /usr/local/bin/clang
          - ln -s /usr/bin/clang++-@major@.0 /usr/local/bin/clang++
      # Before these, the sanitizers come with the compiler's own package.
      - {when: {base: ubuntu>=24.04, version: ">=14"}, packages: [libclang-rt-@major@-dev]}
      # Debian's clang 15 has no such package.
      - {when: {base: debian, version: ["14", ">=16"]}, packages: [libclang-rt-@major@-dev]}
      - {when: {base: ubuntu:20.04, version: ">=18"}, packages: [libclang-rt-@major@-dev]}
      # Clang takes the newest gcc's folder, whether or not the C++ headers are in it.
      - {when: {base: ubuntu:22.04, cuda: [none, ">=12"]}, packages: [libstdc++-12-dev]}
      # The target, the standard library and CUDA add their options to this file.
      - when: {target.cross: any}
        <<: &configured
          files:
            /etc/clang.cfg: ""
            /usr/local/libexec/clang: |
              #!/bin/bash
              [ "$*" = -v ] && exec /usr/bin/clang-@major@ -v
              case "$0" in *++) tool=clang++ ;; *) tool=clang ;; esac
              # For a target it does not read LIBRARY_PATH. It calls -L unused unless it links.
              IFS=: read -ra folders <<<"$LIBRARY_PATH"
              [[ ! " $* " =~ \ -(c|E|S|M|MM|fsyntax-only|-precompile|x\ c(\+\+)?-header)\  ]] || folders=()
              exec /usr/bin/$tool-@major@ --config /etc/clang.cfg "$@" "${folders[@]/#/-L}"
          setup:
            - ln -sf ../libexec/clang /usr/local/bin/clang
            - ln -sf ../libexec/clang /usr/local/bin/clang++
      - when: {target.cross: none, stdlib: libc++}
        <<: *configured
      - when: {cuda_compiler: clang}
        <<: *configured
  conda:
    versions: [8.0, 9.0, 10.0, 11.1, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0, 18.1, 19.1, 20.1, 21.1,
               22.1, 23.1]
    default: 19
    packages:
      conda:
        - binutils_impl_linux-@conda_arch@
        - libgcc-devel_linux-@conda_arch@=@clang.gcc@
        - libstdcxx-devel_linux-@conda_arch@=@clang.gcc@
        - llvm-openmp
      apt: [binutils, libc6-dev]
    # The system's root is the sysroot, so that apt's libraries are found beside conda's. Clang does
    # not call an option unused when it comes from a configuration file.
    files:
      /etc/clang.cfg: |
        --target=@arch@-conda-linux-gnu --gcc-toolchain=/opt/conda --sysroot=/
        -isystem /opt/conda/include -idirafter /usr/include/@arch@-linux-gnu
        -L/opt/conda/lib -Wl,-rpath,/opt/conda/lib
        -L/usr/lib/@arch@-linux-gnu -B/usr/lib/@arch@-linux-gnu
      /usr/local/bin/clang: |
        #!/bin/sh
        [ "$*" = -v ] && exec /opt/conda/bin/clang-@major@ -v
        case "$0" in *++) mode=g++ ;; *) mode=gcc ;; esac
        exec /opt/conda/bin/clang-@major@ --driver-mode=$mode --config /etc/clang.cfg "$@"
    setup: [ln -s clang /usr/local/bin/clang++]
    cases:
      - {when: {version: "<11"}, packages: [clang@pin@]}
      - {when: {version: ">=11"}, packages: [clang-@major@@pin@]}
      - {when: {version: ["9", "14", ">=17"]}, packages: [compiler-rt=@major@]}
      # These borrow the runtimes of clang 21, which do not fit two of their checks.
      - when: {version: ["8", ">=10,<=13", "15", "16"]}
        packages: [compiler-rt21_linux-@conda_arch@]
        setup:
          - ln -s ../21/lib "$(/opt/conda/bin/clang-@major@ -print-resource-dir)"
          - sed -i '$s/$/ -fno-sanitize=function,vptr/' /usr/local/bin/clang
env: {CC: clang, CXX: clang++}
setup:
  - ln -s clang /usr/local/bin/cc
  - ln -s clang++ /usr/local/bin/c++
cases:
  - when: {target.cross: none}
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
  # Its OpenMP and its sanitizers are the host's.
  - when: {target.cross: any}
    check: |
      echo 'int main(void) { return __clang_major__ != @major@; }' >main.c
      cc main.c -o main
      ./main
