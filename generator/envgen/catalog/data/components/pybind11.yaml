summary: pybind11, for Python modules in C++
providers:
  apt:
    versions:
      debian:11: 2.6
      debian:12: 2.10
      debian:13: 2.13
      ubuntu:20.04: 2.4
      ubuntu:22.04: 2.9
      ubuntu:24.04: 2.11
    needs: python
    packages: [pybind11-dev]
    cases:
      - {when: {python.provider: apt}, packages: [python3-pybind11]}
  conda:
    versions: [2.4, 2.5, 2.6, 2.7, 2.8, 2.9, 2.10, 2.11, 2.12, 2.13, 3.0, 3.1]
    needs: python@conda
    packages: [pybind11@pin@]
check: |
  cat >probe.cpp <<'END'
  #include <pybind11/pybind11.h>
  PYBIND11_MODULE(probe, module) {
    module.attr("version") = PYBIND11_TOSTRING(PYBIND11_VERSION_MAJOR.PYBIND11_VERSION_MINOR);
    module.attr("patch") = PYBIND11_TOSTRING(PYBIND11_VERSION_PATCH);
  }
  END
  headers=$(python -c 'import sysconfig; print(sysconfig.get_paths()["include"])')
  c++ -shared -fPIC -I"$headers" probe.cpp -o probe.so
  expect_version "$(python -c 'import probe; print(probe.version + "." + probe.patch)' | tr -d ' ')"
