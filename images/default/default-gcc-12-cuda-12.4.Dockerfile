# default-gcc-12-cuda-12.4, rendered by envgen:
#   base: debian:12
#   platform: linux/amd64
#   compiler: gcc-12
#   cuda: 12.4
#   driver: stub
#   protobuf: 3.21
#
# Its parts:
#   tools (apt): Ninja, Make, pkg-config, git, ccache and common utilities, which every environment
#     has
#   gcc 12.2 (apt): The GNU C and C++ compilers
#   cmake 3.25.1 (apt): CMake, which every environment has
#   cuda 12.4 (conda): NVIDIA's CUDA toolkit
#   protobuf 3.21.12 (apt): Protocol Buffers for C++, with protoc
#
# Each build takes the newest packages that fit. `envgen render --locked` pins every file.
# With Podman, pass `--format docker`, or it ignores SHELL.
# hadolint global ignore=DL3003,DL3006,DL3008,DL3013,DL3059,SC1003,SC2016,SC3009
ARG BASE=debian:12
# conda-forge's installer is only mounted from this image, so it stays out of the result.
ARG MICROMAMBA=mambaorg/micromamba:2.3.3
FROM ${MICROMAMBA} AS micromamba
FROM ${BASE}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive

# Some packages, such as MKL and Debian's CUDA, are in contrib or non-free.
RUN find /etc/apt -type f \( -name '*.list' -o -name '*.sources' \) \
        -exec sed -i -E 's/^((deb|Components:) .*main)$/\1 contrib non-free/' {} +

# Install the apt packages of all the parts together, so that apt solves them as one set.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates \
        ccache \
        cmake \
        curl \
        file \
        g++-12 \
        git \
        libprotobuf-dev \
        locales \
        make \
        netbase \
        ninja-build \
        patch \
        pkg-config \
        protobuf-compiler \
        tzdata \
        unzip \
        xz-utils \
    && rm -rf /var/lib/apt/lists/*

# Install conda-forge's packages in /opt/cuda. It is solved on its own, and never activated.
RUN --mount=type=bind,from=micromamba,source=/bin/micromamba,target=/tmp/micromamba \
    /tmp/micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/cuda \
        --override-channels --channel conda-forge \
        cuda-cudart-dev \
        cuda-driver-dev \
        cuda-nvcc-impl \
        cuda-version=12.4 \
    && rm -rf /tmp/mamba

# Builds find the parts through these variables.
ENV LANG="C.UTF-8" \
    CC="gcc" \
    CXX="g++" \
    CUDAARCHS="61" \
    CUDAHOSTCXX="/usr/local/bin/c++" \
    TORCH_CUDA_ARCH_LIST="6.1" \
    NVIDIA_DRIVER_CAPABILITIES="compute,utility" \
    CUDA_HOME="/usr/local/cuda" \
    CUDA_PATH="/usr/local/cuda" \
    CUDA_ROOT="/usr/local/cuda" \
    CUDA_TOOLKIT_ROOT_DIR="/usr/local/cuda" \
    PATH="/usr/local/cuda/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    LIBRARY_PATH="/usr/local/cuda/lib64:/usr/local/cuda/lib64/stubs"

# tools: Many test suites assume the locale en_US.UTF-8.
RUN eval 'test -d /usr/lib/locale/en_US.utf8 || localedef --no-archive --inputfile=en_US --charmap=UTF-8 en_US.UTF-8'

# gcc 12.2: Make this release the default cc, c++, gcc and g++, since /usr/local/bin comes first on
# PATH.
RUN for tool in gcc g++ cpp gcov gcc-ar gcc-nm gcc-ranlib; do ln -s "/usr/bin/$tool-12" "/usr/local/bin/$tool"; done \
    && ln -s gcc /usr/local/bin/cc \
    && ln -s g++ /usr/local/bin/c++

# cuda 12.4: CMake recognises a toolkit only in NVIDIA's layout, so /usr/local/cuda imitates that.
# FindCUDA takes the directory below targets for the toolkit, and nvcc works there only beside its
# files.
# The stub lets programs link and start with no driver; every CUDA call then fails. Programs need
# the name libcuda.so.1, but the toolkit ships only libcuda.so, hence the link. The loader finds
# that link through one file in /etc/ld.so.conf.d, and not through LD_LIBRARY_PATH, where it would
# hide a real driver. To run on a GPU, delete that file and run ldconfig.
RUN printf '%s\n' /usr/local/cuda/lib64 >/etc/ld.so.conf.d/cuda.conf \
    && printf '%s\n' /usr/local/lib/cuda-stub >/etc/ld.so.conf.d/zz-envgen-cuda-stub.conf \
    && mkdir /usr/local/cuda \
    && ln -s /opt/cuda/{bin,nvvm,targets} /opt/cuda/targets/x86_64-linux/include /usr/local/cuda \
    && ln -s targets/x86_64-linux/lib /usr/local/cuda/lib64 \
    && mkdir -p /opt/cuda/targets/x86_64-linux/bin \
    && ln -sfn /opt/cuda/bin/* /opt/cuda/targets/x86_64-linux/bin \
    && ln -sfT lib /opt/cuda/targets/x86_64-linux/lib64 \
    && mkdir /usr/local/lib/cuda-stub \
    && ln -s /usr/local/cuda/lib64/stubs/libcuda.so /usr/local/lib/cuda-stub/libcuda.so.1

# A login shell resets PATH, so set it there too. Then refresh the loader's cache.
RUN echo PATH=/usr/local/cuda/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin >/etc/profile.d/envgen.sh \
    && ldconfig
