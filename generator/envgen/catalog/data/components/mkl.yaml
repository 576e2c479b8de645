summary: Intel's Math Kernel Library, under Intel's own licence
axis: blas
providers:
  apt:
    versions: {debian: 2020, ubuntu>=20.04: 2020}
    platforms: linux/amd64
    non_free: true
    packages: [libmkl-dev]
    paths: {CPATH: /usr/include/mkl}
  conda:
    versions: [2020.4, 2021.4, 2022.2, 2023.2, 2024.2, 2025.3]
    platforms: linux/amd64
    packages: [mkl-devel@pin@]
    env: {MKLROOT: /opt/conda}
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
