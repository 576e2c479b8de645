summary: oneDNN, the library of neural network primitives
providers:
  apt:
    versions: {debian:11: 2.0, debian:12: 2.6, debian:13: 3.7}
    packages: [libdnnl-dev]
    cases:
      # Its headers include OpenCL's.
      - {when: {version: ">=2.6"}, packages: [ocl-icd-opencl-dev]}
  conda:
    versions: [2.3, 3.11, 3.12, 3.13]
    packages: [onednn@pin@]
check: |
  cat >main.c <<'END'
  #include <dnnl.h>
  #include <stdio.h>
  int main(void) {
    float a = 2, b = 3, c = 0;
    printf("%d.%d.%d", dnnl_version()->major, dnnl_version()->minor, dnnl_version()->patch);
    return dnnl_sgemm('N', 'N', 1, 1, 1, 1, &a, 1, &b, 1, 0, &c, 1) != dnnl_success || c != 6;
  }
  END
  cc main.c -o main -ldnnl
  ./main >version
  expect_version "$(cat version)"
