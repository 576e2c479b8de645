summary: OpenBLAS, with CBLAS and LAPACK
axis: blas
providers:
  apt:
    versions:
      debian:11: 0.3.13
      debian:12: 0.3.21
      debian:13: 0.3.29
      ubuntu:18.04: 0.2
      ubuntu>=20.04: 0.3
    packages: [libopenblas-dev]
  conda:
    versions: [0.3]
    packages: [openblas@pin@, libblas * *openblas]
check: |
  cat >main.c <<'END'
  #include <cblas.h>
  #include <openblas_config.h>
  #include <stdio.h>
  int main(void) {
    const double x[] = {1, 2};
    puts(OPENBLAS_VERSION);
    return cblas_ddot(2, x, 1, x, 1) != 5;
  }
  END
  cc main.c -o main -lopenblas
  ./main >version
  expect_version "$(grep -oE '[0-9][0-9.]*[0-9]' version)"
