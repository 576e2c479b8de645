summary: Another processor to compile for, with qemu to run the programs
comment: >-
  Cross files for CMake and Meson, and a small preloaded library that runs the target's programs
  under qemu, since binfmt needs privileges.
kind: tool
values: [aarch64, armv7, i686, ppc64le, riscv64, s390x, x86_64]
aliases: {arm64: aarch64, armhf: armv7, armv7l: armv7, i386: i686, ppc64el: ppc64le,
          amd64: x86_64, x86-64: x86_64}
# `tools` ends the names of Debian's cross packages, `multiarch` is the directory of its libraries,
# `machine` is what uname says, `family` is Meson's word, and `elf` is the number in a program's header.
traits:
  any: {endian: little}
  aarch64:
    {triple: aarch64-linux-gnu, tools: aarch64-linux-gnu, multiarch: aarch64-linux-gnu,
     debian: arm64, qemu: aarch64, machine: aarch64, family: aarch64, elf: 183}
  armv7:
    {triple: arm-linux-gnueabihf, tools: arm-linux-gnueabihf, multiarch: arm-linux-gnueabihf,
     debian: armhf, qemu: arm, machine: armv7l, family: arm, elf: 40}
  i686:
    {triple: i686-linux-gnu, tools: i686-linux-gnu, multiarch: i386-linux-gnu,
     debian: i386, qemu: i386, machine: i686, family: x86, elf: 3}
  ppc64le:
    {triple: powerpc64le-linux-gnu, tools: powerpc64le-linux-gnu, multiarch: powerpc64le-linux-gnu,
     debian: ppc64el, qemu: ppc64le, machine: ppc64le, family: ppc64, elf: 21}
  riscv64:
    {triple: riscv64-linux-gnu, tools: riscv64-linux-gnu, multiarch: riscv64-linux-gnu,
     debian: riscv64, qemu: riscv64, machine: riscv64, family: riscv64, elf: 243}
  s390x:
    {triple: s390x-linux-gnu, tools: s390x-linux-gnu, multiarch: s390x-linux-gnu,
     debian: s390x, qemu: s390x, machine: s390x, family: s390x, elf: 22, endian: big}
  x86_64:
    {triple: x86_64-linux-gnu, tools: x86-64-linux-gnu, multiarch: x86_64-linux-gnu,
     debian: amd64, qemu: x86_64, machine: x86_64, family: x86_64, elf: 62}
providers:
  apt:
    packages: [qemu-user]
env:
  ENVGEN_TARGET: "@target@"
  ENVGEN_EMULATOR: /usr/local/bin/emulator
  CMAKE_TOOLCHAIN_FILE: /etc/target/toolchain.cmake
steps:
  options:
    cmake: -DCMAKE_TOOLCHAIN_FILE=/etc/target/toolchain.cmake
    meson: --cross-file=/etc/target/meson.ini
files:
  /etc/target/toolchain.cmake: |
    set(CMAKE_CROSSCOMPILING_EMULATOR /usr/local/bin/emulator)
  /etc/target/meson.ini: |
    [binaries]
    c = 'cc'
    cpp = 'c++'
    ar = 'ar'
    strip = 'strip'
    cmake = 'cmake'
    pkgconfig = 'pkg-config'
    pkg-config = 'pkg-config'
    exe_wrapper = '/usr/local/bin/emulator'
    [properties]
    needs_exe_wrapper = true
    [host_machine]
    system = 'linux'
    cpu_family = '@target.family@'
    cpu = '@target.machine@'
    endian = '@target.endian@'

# `cc`, `gcc` and `ar` all become the target's, so that a build which names them gives no program
# for the host, whose tests would prove nothing.
cases:
  # With no --build, Autoconf finds that it can run its probes, and need not guess.
  - when: {target.cross: any}
    steps: {options: {autotools: "--host=@target.cross@"}}
  - when: {target.cross: any, gcc: any}
    packages: [g++-@gcc.major@-@target.tools@]
    env:
      CC: "@target.triple@-gcc"
      CXX: "@target.triple@-g++"
      CC_FOR_BUILD: /usr/bin/gcc-@gcc.major@
      CXX_FOR_BUILD: /usr/bin/g++-@gcc.major@
    # A cross compiler does not read LIBRARY_PATH itself.
    files:
      /usr/local/bin/@target.triple@-gcc: |
        #!/bin/bash
        case "$0" in *++) tool=g++ ;; *cpp) tool=cpp ;; *) tool=gcc ;; esac
        IFS=: read -ra folders <<<"$LIBRARY_PATH"
        exec "/usr/bin/@target.triple@-$tool-@gcc.major@" --sysroot=/opt/sysroot "$@" \
          -idirafter /usr/local/include "${folders[@]/#/-L}"
    setup:
      - >-
        for tool in gcc g++ cpp @target.triple@-g++;
        do ln -sf @target.triple@-gcc "/usr/local/bin/$tool"; done
      - >-
        for tool in gcov gcc-ar gcc-nm gcc-ranlib;
        do ln -sf "/usr/bin/@target.triple@-$tool-@gcc.major@" "/usr/local/bin/$tool"; done

  - when: {target.cross: any, clang: any}
    packages: [binutils-@target.tools@, libstdc++-@base.gcc@-dev-@target.debian@-cross]
    env:
      CC: "@target.triple@-clang"
      CXX: "@target.triple@-clang++"
      CC_FOR_BUILD: /usr/bin/clang-@clang.major@
      CXX_FOR_BUILD: /usr/bin/clang++-@clang.major@
    setup:
      - >-
        echo --target=@target.triple@ --sysroot=/opt/sysroot --gcc-toolchain=/usr
        -idirafter /usr/@target.triple@/include -idirafter /usr/local/include >>/etc/clang.cfg
      - >-
        for tool in gcc g++ @target.triple@-clang @target.triple@-clang++;
        do ln -s clang "/usr/local/bin/$tool"; done
  - when: {target.cross: any, clang: any, target: armv7}
    setup: [echo -march=armv7-a -mfpu=vfpv3-d16 >>/etc/clang.cfg] # as Debian's gcc has it

  - when: {target.cross: any}
    env:
      AR: "@target.triple@-ar"
      AS: "@target.triple@-as"
      LD: "@target.triple@-ld"
      NM: "@target.triple@-nm"
      OBJCOPY: "@target.triple@-objcopy"
      RANLIB: "@target.triple@-ranlib"
      STRIP: "@target.triple@-strip"
      ENVGEN_SYSROOT: /opt/sysroot
    paths:
      LIBRARY_PATH: /usr/local/lib
      LD_LIBRARY_PATH: /usr/local/lib
      PKG_CONFIG_LIBDIR:
        - /usr/local/lib/pkgconfig
        - /usr/local/share/pkgconfig
        - /opt/sysroot/usr/lib/@target.multiarch@/pkgconfig
        - /opt/sysroot/usr/lib/pkgconfig
        - /opt/sysroot/usr/share/pkgconfig
    files:
      /etc/target/toolchain.cmake: |
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR @target.machine@)
        set(CMAKE_CROSSCOMPILING_EMULATOR /usr/local/bin/emulator)
        set(CMAKE_LIBRARY_ARCHITECTURE @target.multiarch@)
        # The sysroot is searched first, and then what `setup` installed. Programs are the host's.
        list(APPEND CMAKE_FIND_ROOT_PATH /opt/sysroot)
        set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
        list(APPEND CMAKE_SYSTEM_LIBRARY_PATH /usr/@target.triple@/lib)
    setup:
      - >-
        for tool in ar nm objcopy objdump ranlib strip;
        do ln -s "/usr/bin/@target.triple@-$tool" "/usr/local/bin/$tool"; done
      - mkdir -p /opt/sysroot/{etc,usr/{include,lib,lib64}}
      - for name in lib lib64; do ln -sfn "usr/$name" "/opt/sysroot/$name"; done
      # The compiler's run-time libraries serve where the sysroot's packages bring none.
      - >-
        for file in /usr/@target.triple@/lib{,64}/*.so.*; do
        link=/opt/sysroot/usr/${file#/usr/*/};
        test ! -e "$file" -o -e "$link" || ln -s "$file" "$link"; done
      # The host's has another byte order than s390x's loader expects.
      - touch /opt/sysroot/etc/ld.so.cache

rules:
  target-cuda:
    when: {target: any, cuda: any}
    reason: CUDA programs cannot be compiled for a target and run under qemu
    source: the toolkit's libraries are the host's, and qemu passes no GPU through
  target-provider:
    when:
      - {compiler.provider: conda, base: any, target.cross: any}
      - {conda: true, target.cross: any}
    reason: >-
      for target @target@, the compiler and the libraries must all be the distribution's, and
      conda-forge's are for the host
    source: the catalog has only the distribution's cross compilers
  target-compiler:
    when: {compiler: "!=gcc,!=clang", target.cross: any}
    reason: only gcc and clang compile for target @target@
    source: the catalog has only the distribution's cross compilers
  target-component:
    when:
      - {mpi: any, target.cross: any}
      - {mkl: any, target.cross: any}
      - {opencl: any, target.cross: any}
      - {bazel: any, target.cross: any}
    reason: MPI, MKL, OpenCL and Bazel work only for the host's processor, not for @target@
    source: each runs programs of its own that would have to be the target's
  target-python:
    when:
      - {target: any, envgen.loads_into_python: true}
      - {pybind11: any, target: any}
      - {pytorch: any, target: any}
    reason: Python is the host's and is not emulated, so it cannot test a module for target @target@
    source: a module runs in the interpreter's process
  target-libraries:
    when:
      - {base: ubuntu, target.packages: any, target.cross: any}
      - {base: ubuntu, stdlib: libc++, target.cross: any}
      - {base: debian<13, target.packages: any, target: riscv64}
      - {base: debian<13, stdlib: libc++, target: riscv64}
      - {base: debian:11, target.packages: any, target: [ppc64le, s390x]}
      - {base: debian:11, stdlib: libc++, target: [ppc64le, s390x]}
    reason: "@base@ offers no libraries for target @target@ beyond those of C and C++"
    source: the releases' indexes; Ubuntu keeps other processors on another server
  target-cpu:
    when:
      - {cpu: x86-64*, target: [aarch64, armv7, i686, ppc64le, riscv64, s390x]}
      - {cpu: armv*, target: [armv7, i686, ppc64le, riscv64, s390x, x86_64]}
    reason: cpu @cpu@ is no processor of target @target@
    source: the compilers' values of -march
  qemu-cpu:
    when:
      - {cpu: x86-64-v4, target: x86_64}
      - {cpu: x86-64-v3, base: [debian:11, ubuntu<24.04], target: x86_64}
    reason: qemu in @base@ cannot emulate the vector instructions of @cpu@
    source: real runs; qemu has AVX2 from 7.2 on, and no AVX-512
