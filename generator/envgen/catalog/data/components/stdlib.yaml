summary: The C++ standard library
values: [libstdc++, libc++]
aliases: {libcxx: libc++, libstdcxx: libstdc++}
providers:
  apt:
    cases:
      - when: {stdlib: libc++}
        packages: [libc++-@clang.major@-dev, libc++abi-@clang.major@-dev]
      - when: {stdlib: libc++, target.cross: any}
        setup:
          - >-
            echo -stdlib++-isystem /opt/sysroot/usr/lib/llvm-@clang.major@/include/c++/v1
            -L/opt/sysroot/usr/lib/llvm-@clang.major@/lib >>/etc/clang.cfg
  conda:
    cases:
      # Before 16, libcxx itself has the headers.
      - {when: {stdlib: libc++, clang: ">=16"}, packages: [libcxx-devel=@clang.major@]}
      - {when: {stdlib: libc++}, packages: [libcxx=@clang.major@]}
# The compiler itself chooses it, so a build that sets its own flags gets it too.
cases:
  - when: {stdlib: libc++}
    setup: [echo -stdlib=libc++ >>/etc/clang.cfg]
check: |
  cat >main.cpp <<'END'
  #include <iostream>
  #include <stdexcept>
  #include <string>
  int main() {
    try {
  #ifdef _LIBCPP_VERSION
      throw std::runtime_error("libc++");
  #else
      throw std::runtime_error("libstdc++");
  #endif
    } catch (const std::exception &error) {
      std::cout << std::string(error.what());
    }
  }
  END
  c++ main.cpp -o main
  test "$(./main)" = @stdlib@
rules:
  libcxx-compiler:
    when: {compiler: "!=clang", stdlib: libc++}
    reason: libc++ needs clang, not @compiler@
    source: real compiles; the distributions' gcc has no -stdlib
  libcxx-library:
    when:
      - {stdlib: libc++, protobuf: any}
      - {stdlib: libc++, opencv: any}
      - {stdlib: libc++, googletest: any}
      - {stdlib: libc++, pytorch: any}
    reason: >-
      protobuf, OpenCV, GoogleTest and PyTorch are built for libstdc++, so a program that uses
      libc++ cannot link with them
    source: real compiles of protobuf and GoogleTest
  libcxx-nvcc:
    when: {stdlib: libc++, cuda: any}
    reason: CUDA's headers refuse libc++
    source: real compiles of CUDA 12.4
