summary: Intel's Math Kernel Library, under Intel's own licence
axis: blas
providers:
  apt:
    versions: {debian: 2020, ubuntu>=20.04: 2020}
    platforms: linux/amd64
    non_free: true
    packages: [libmkl-dev]
    comment: The distribution spreads MKL over /usr, and builds expect Intel's own layout.
    env: {MKLROOT: /opt/intel/mkl}
    paths: {CPATH: /usr/include/mkl, CMAKE_INCLUDE_PATH: /usr/include/mkl}
    setup:
      - mkdir -p /opt/intel/mkl/lib
      - ln -s /usr/include/mkl /opt/intel/mkl/include
      - ln -s /usr/lib/x86_64-linux-gnu/libmkl_* /opt/intel/mkl/lib
      - ln -s . /opt/intel/mkl/lib/intel64
  conda:
    versions: [2020.4, 2021.4, 2022.2, 2023.2, 2024.2, 2025.3]
    platforms: linux/amd64
    packages: [mkl-devel@pin@]
    env: {MKLROOT: /opt/conda}
    setup: [test -e /opt/conda/lib/intel64 || ln -s . /opt/conda/lib/intel64]
files:
  /usr/local/include/cblas.h: |
    #include <mkl_cblas.h>
check: |
  cat >main.c <<'END'
  #include <cblas.h>
  #include <mkl_service.h>
  #include <stdio.h>
  int main(void) {
    const double x[] = {1, 2};
    MKLVersion version;
    mkl_get_version(&version);
    printf("%d.%d", version.MajorVersion, version.UpdateVersion);
    return cblas_ddot(2, x, 1, x, 1) != 5;
  }
  END
  cc main.c -o main -lmkl_rt
  ./main >version
  expect_version "$(cat version)"
  cat >root.c <<'END'
  #include <mkl_cblas.h>
  int main(void) {
    const double x[] = {1, 2};
    return cblas_ddot(2, x, 1, x, 1) != 5;
  }
  END
  test -f "$MKLROOT/include/mkl_cblas.h"
  for directory in "$MKLROOT"/lib{,/intel64}; do
    cc root.c -o root "$directory/libmkl_rt.so" -Wl,-rpath,"$directory"
    ./root
  done
  mkdir search
  printf '%s\n' 'cmake_minimum_required(VERSION 3.5...3.31)' 'project(check NONE)' \
    'find_path(HEADERS mkl_cblas.h)' >search/CMakeLists.txt
  (cd search && cmake .)
  test -f "$(sed -n 's/^HEADERS:PATH=//p' search/CMakeCache.txt)/mkl_cblas.h"
