summary: BLIS, with CBLAS
axis: blas
providers:
  apt:
    versions:
      debian:11: 0.8
      debian:12: 0.9
      debian:13: 1.1
      ubuntu:20.04: 0.6
      ubuntu:22.04: 0.8
      ubuntu:24.04: 0.9
    packages: [libblis-dev]
  conda:
    versions: [0.7, 0.9, 2.0]
    platforms: linux/amd64
    packages: [blis@pin@]
check: |
  cat >main.c <<'END'
  #include <stdio.h>
  #include <cblas.h>
  const char *bli_info_get_version_str(void);
  int main(void) {
    const double x[] = {1, 2};
    puts(bli_info_get_version_str());
    return cblas_ddot(2, x, 1, x, 1) != 5;
  }
  END
  cc main.c -o main -lblis
  ./main >version
  expect_version "$(cat version)"
