summary: Ninja, Make, pkg-config, git and ccache, which every environment has
kind: tool
providers:
  apt:
    packages: [ca-certificates, ccache, git, make, ninja-build, pkg-config]
cases:
  # /usr/local holds what was asked for, so it goes before what conda's packages bring along.
  - when: {conda: true}
    paths:
      PATH: [/usr/local/bin, /opt/conda/bin]
      CMAKE_PREFIX_PATH: [/usr/local, /opt/conda]
      PKG_CONFIG_PATH: [/opt/conda/lib/pkgconfig, /opt/conda/share/pkgconfig]
  - when: {conda: true, compiler.provider: apt}
    env: {LD_RUN_PATH: /opt/conda/lib}
    paths: {CPATH: /opt/conda/include, LIBRARY_PATH: /opt/conda/lib}
check: |
  ninja --version
  make --version
  pkg-config --version
  git --version
  ccache --version
