summary: Python with its headers, pip and venv
kind: tool
providers:
  apt:
    versions:
      debian:11: 3.9
      debian:12: 3.11
      debian:13: 3.13
      ubuntu:18.04: 3.6
      ubuntu:20.04: 3.8
      ubuntu:22.04: 3.10
      ubuntu:24.04: 3.12
      ubuntu:26.04: 3.14
    packages: [python3, python3-dev, python3-pip, python3-venv]
    comment: The distribution has python3, but many scripts call python.
    setup: [ln -s /usr/bin/python3 /usr/local/bin/python]
    cases:
      - when: {conda: true}
        setup: [ln -s /usr/bin/python3 /usr/local/bin/python3]
  conda:
    versions: [3.6, 3.7, 3.8, 3.9, 3.10, 3.11, 3.12, 3.13, 3.13t, 3.14, 3.14t, 3.15]
    default: 3.11
    cases:
      - {when: {version: "*[!t]"}, packages: [python@pin@, pip]}
      - {when: {version: "*t"}, packages: [python=@python.number@, python-freethreading, pip]}
      # On its own, it stays out of the prefix that compilers and CMake search.
      - when: {conda: false}
        prefix: /opt/python
        paths: {PATH: [/usr/local/bin, /opt/python/bin]}
cases:
  - when: {target.cross: any}
    check: |
      cc() { "$CC_FOR_BUILD" "$@"; }
  - when: {version: "*t"}
    check: |
      python -c 'import sys; assert not sys._is_gil_enabled()'
      expect_version() { [[ $1. == @python.number@.* ]]; }
  - check: |
      expect_version "$(python -c 'import platform; print(platform.python_version())')"
      expect_version "$(python3 -c 'import platform; print(platform.python_version())')"
      cat >probe.c <<'END'
      #include <Python.h>
      static struct PyModuleDef probe = {PyModuleDef_HEAD_INIT, "probe"};
      PyMODINIT_FUNC PyInit_probe(void) { return PyModule_Create(&probe); }
      END
      headers=$(python -c 'import sysconfig; print(sysconfig.get_paths()["include"])')
      cc -shared -fPIC -I"$headers" probe.c -o probe.so
      python -c 'import probe, ssl'
