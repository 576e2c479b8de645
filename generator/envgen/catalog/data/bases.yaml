# Each base, with the facts that components and rules read as `base.NAME`. `gcc` and `clang` are
# its default compilers. `nvidia` names its folder in NVIDIA's repositories.
debian:11:
  {codename: bullseye, glibc: 2.31, gcc: 10, clang: 11, nvidia: debian11, end_of_life: true}
debian:12: {codename: bookworm, glibc: 2.36, gcc: 12, clang: 14, nvidia: debian12}
debian:13: {codename: trixie, glibc: 2.41, gcc: 14, clang: 19, nvidia: debian13}
ubuntu:18.04: {codename: bionic, glibc: 2.27, gcc: 7, clang: 10, nvidia: ubuntu1804}
ubuntu:20.04: {codename: focal, glibc: 2.31, gcc: 9, clang: 10, nvidia: ubuntu2004}
ubuntu:22.04: {codename: jammy, glibc: 2.35, gcc: 11, clang: 14, nvidia: ubuntu2204}
ubuntu:24.04: {codename: noble, glibc: 2.39, gcc: 13, clang: 18, nvidia: ubuntu2404}
ubuntu:26.04: {codename: resolute, glibc: 2.43, gcc: 15, clang: 21, nvidia: ubuntu2604}
