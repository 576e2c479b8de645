summary: The GNU C and C++ compilers
comment: >-
  Make this release the default cc, c++, gcc and g++, since /usr/local/bin comes first on PATH.
kind: compiler
axis: compiler
aliases: {g++: gcc, gxx: gcc, gnu: gcc}
traits:
  any: {std: 2026}
  "<14": {std: 2023}
  "<11": {std: 2020}
  "<8": {std: 2017}
providers:
  apt:
    versions:
      debian:11: ["9.3", "10.2"]
      debian:12: ["11.3", "12.2"]
      debian:13: ["12.4", "13.3", "14.2"]
      ubuntu:18.04: [7, 8]
      ubuntu:20.04: [7, 8, 9, 10]
      ubuntu:22.04: [9, 10, 11, 12]
      ubuntu:24.04: [9, 10, 11, 12, 13, 14]
      ubuntu:26.04: [13, 14, 15]
    packages: [g++-@major@]
    setup:
      - >-
        for tool in gcc g++ cpp gcov gcc-ar gcc-nm gcc-ranlib;
        do ln -s "/usr/bin/$tool-@major@" "/usr/local/bin/$tool"; done
  conda:
    versions: [7.5, 8.5, 9.4, 9.5, 10.3, 10.4, 11.1, 11.2, 11.3, 11.4, 12.1, 12.2, 12.3, 12.4,
               13.1, 13.2, 13.3, 13.4, 14.1, 14.2, 14.3, 14.4, 15.1, 15.2, 15.3, 16.1, 16.2]
    default: 14
    packages:
      conda: [gxx_impl_linux-@conda_arch@@pin@]
      apt: [binutils, libc6-dev]
    comment: The system's root is the sysroot, so that apt's libraries are found beside conda's.
    files:
      /usr/local/bin/gcc: |
        #!/bin/sh
        case "$0" in *++) tool=g++ ;; *cpp) tool=cpp ;; *) tool=gcc ;; esac
        exec "/opt/conda/bin/@arch@-conda-linux-gnu-$tool" "$@" --sysroot=/ \
          -isystem /opt/conda/include -idirafter /usr/local/include \
          -idirafter /usr/include/@arch@-linux-gnu -L/opt/conda/lib -B/usr/lib/@arch@-linux-gnu
    setup:
      - ln -s gcc /usr/local/bin/g++
      - ln -s gcc /usr/local/bin/cpp
      - >-
        for tool in gcov gcc-ar gcc-nm gcc-ranlib;
        do ln -s "/opt/conda/bin/@arch@-conda-linux-gnu-$tool" "/usr/local/bin/$tool"; done
    cases:
      # This one is built as a cross compiler, and so does not read LIBRARY_PATH itself.
      - when: {version: "7"}
        files:
          /usr/local/bin/gcc: |
            #!/bin/bash
            case "$0" in *++) tool=g++ ;; *cpp) tool=cpp ;; *) tool=gcc ;; esac
            IFS=: read -ra folders <<<"/opt/conda/lib:$LIBRARY_PATH"
            exec "/opt/conda/bin/@arch@-conda-linux-gnu-$tool" "$@" --sysroot=/ \
              -isystem /opt/conda/include -idirafter /usr/local/include \
              -idirafter /usr/include/@arch@-linux-gnu "${folders[@]/#/-L}" -B/usr/lib/@arch@-linux-gnu
env: {CC: gcc, CXX: g++}
setup:
  - ln -s gcc /usr/local/bin/cc
  - ln -s g++ /usr/local/bin/c++
check: |
  cat >main.cpp <<'END'
  #include <iostream>
  #include <omp.h>
  #include <string>
  int main() {
    std::cout << std::to_string(__GNUC__) << '.' << __GNUC_MINOR__ << '.' << __GNUC_PATCHLEVEL__;
    return omp_get_max_threads() < 1;
  }
  END
  c++ -fopenmp main.cpp -o main
  expect_version "$(./main)"
  echo 'int main(void) { return __GNUC__ != @major@; }' | cc -x c - -o main
  ./main
