summary: An old glibc to link with, so that programs and wheels run on old systems
values: [2.17, 2.28]
aliases: {manylinux2014: "2.17", manylinux_2_17: "2.17", manylinux_2_28: "2.28"}
providers:
  conda:
    packages: [sysroot_linux-@conda_arch@=@glibc@, patchelf]
moves_to_conda: {python: the distribution's headers need its own glibc}
steps:
  wheel_tag: manylinux_@glibc.major@_@glibc.minor@_@arch@
# The distribution's headers and libraries need its own glibc, so they are out of reach. An old
# system has an old libstdc++ too, so that is linked in.
paths:
  PKG_CONFIG_LIBDIR: [/usr/local/lib/pkgconfig, /opt/conda/lib/pkgconfig]
  CMAKE_INCLUDE_PATH: /opt/conda/@arch@-conda-linux-gnu/sysroot/usr/include
  CMAKE_LIBRARY_PATH: /opt/conda/@arch@-conda-linux-gnu/sysroot/usr/lib64
# These stand before the shared libraries, for a build that names them itself.
files:
  /usr/local/lib/static-runtimes/libstdc++.so: INPUT(-l:libstdc++.a -lm)
  /usr/local/lib/static-runtimes/libgcc_s.so: GROUP(-lgcc -lgcc_eh)
cases:
  - when: {gcc: any}
    files:
      /usr/local/bin/gcc: |
        #!/bin/bash
        case "$0" in *++) tool=g++ ;; *cpp) tool=cpp ;; *) tool=gcc ;; esac
        IFS=: read -ra folders <<<"/opt/conda/lib:/usr/local/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"
        # A module's libstdc++ must not mix with another that the process loads.
        [[ " $* " != *" -shared "* ]] || set -- "$@" -Wl,--exclude-libs,libstdc++.a
        exec "/opt/conda/bin/@arch@-conda-linux-gnu-$tool" -L/usr/local/lib/static-runtimes "$@" \
          -static-libstdc++ -static-libgcc \
          -isystem /opt/conda/include -idirafter /usr/local/include "${folders[@]/#/-L}"
  - when: {clang: any}
    files:
      /etc/clang.cfg: |
        --target=@arch@-conda-linux-gnu --gcc-toolchain=/opt/conda
        --sysroot=/opt/conda/@arch@-conda-linux-gnu/sysroot
        -isystem /opt/conda/include -idirafter /usr/local/include
        -L/usr/local/lib/static-runtimes -L/opt/conda/lib -Wl,-rpath,/opt/conda/lib -L/usr/local/lib
        -static-libstdc++ -static-libgcc -Wl,--exclude-libs,libstdc++.a
check: |
  cat >main.cpp <<'END'
  #include <cmath>
  #include <iostream>
  #include <string>
  #include <thread>
  int main(int count, char **) {
    std::thread([&] { std::cout << __GLIBC__ << '.' << std::to_string(__GLIBC_MINOR__); }).join();
    return std::exp(count) < 2;
  }
  END
  c++ -pthread main.cpp -o main -lstdc++
  test "$(./main)" = @glibc@
  objdump -p main >needs
  if grep -E 'libstdc|libgcc_s' needs; then exit 1; fi
  test "$({ grep -oP 'GLIBC_\K[0-9.]+' needs && echo @glibc@; } | sort -V | tail -n 1)" = @glibc@
rules:
  glibc-base:
    when: {base.glibc: "<@glibc@", glibc: any}
    reason: "@base@ has glibc @base.glibc@, so it cannot run programs for glibc @glibc@"
    source: glibc's symbol versions
  glibc-compiler:
    when: {compiler: "!=gcc,!=clang", glibc: any}
    reason: glibc @glibc@ is offered with gcc and clang, not with @compiler@
    source: conda-forge's icx needs a newer sysroot, and its own run-time libraries
  glibc-library:
    when:
      - {protobuf: any, glibc: any}
      - {opencv: any, glibc: any}
      - {onednn: any, glibc: any}
    level: warn
    reason: >-
      conda-forge's C++ libraries need its own libstdc++, which an old system lacks and a wheel
      may not hold; build them in project.setup
    source: the libraries that manylinux allows
  glibc-libcxx:
    when: {stdlib: libc++, glibc: any}
    reason: an old system has no libc++
    source: the libraries that manylinux allows
