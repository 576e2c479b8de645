# chainer-compiler-cuda-11.2-host-opencv-any, rendered by envgen:
#   base: debian:11
#   platform: linux/amd64
#   compiler: gcc-10
#   cuda: 11.2
#   driver: host
#   python: 3.7
#   protobuf: any
#   opencv: any
#   blas: openblas
#   cudnn: 7
#
# Its parts:
#   tools (apt): Ninja, Make, pkg-config, git, ccache and common utilities, which every environment
#     has
#   gcc 10.2 (apt): The GNU C and C++ compilers
#   cmake 3.18.4 (apt): CMake, which every environment has
#   python 3.7 (conda): Python with its headers, pip and venv
#   cuda 11.2 (apt): NVIDIA's CUDA toolkit
#   cudnn 7 (conda): cuDNN, which has effect only with CUDA
#   openblas 0.3.13 (apt): OpenBLAS, with CBLAS and LAPACK
#   opencv 4.5.1 (apt): OpenCV for C++
#   protobuf 3.12.4 (apt): Protocol Buffers for C++, with protoc
#   packages (pip): the matrix or the project asks for them
#
# Each build takes the newest packages that fit. `envgen render --locked` pins every file.
# With Podman, pass `--format docker`, or it ignores SHELL.
# hadolint global ignore=DL3003,DL3006,DL3008,DL3013,DL3059,SC1003,SC2016,SC3009
ARG BASE=debian:11
# conda-forge's installer is only mounted from this image, so it stays out of the result.
ARG MICROMAMBA=mambaorg/micromamba:2.3.3
FROM ${MICROMAMBA} AS micromamba
FROM ${BASE}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive

# This release is retired, so its indexes are no longer renewed.
RUN echo 'Acquire::Check-Valid-Until "false";' >/etc/apt/apt.conf.d/90retired

# Its security updates have left the mirrors. This is a snapshot of their last day.
ARG MIRROR_DEBIAN_SECURITY=http://snapshot.debian.org/archive/debian-security/20260831T000000Z
RUN sed -i -E "s|^deb \S+ (bullseye-security)|deb ${MIRROR_DEBIAN_SECURITY} \1|" /etc/apt/sources.list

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
        g++-10 \
        git \
        libnvidia-tesla-470-cuda1 \
        libnvidia-tesla-470-ml1 \
        libopenblas-dev \
        libopencv-dev \
        libprotobuf-dev \
        locales \
        make \
        netbase \
        ninja-build \
        nvidia-cuda-toolkit \
        patch \
        pkg-config \
        protobuf-compiler \
        tzdata \
        unzip \
        xz-utils \
    && rm -rf /var/lib/apt/lists/*

# Install conda-forge's packages in /opt/cudnn. It is solved on its own, and never activated.
RUN --mount=type=bind,from=micromamba,source=/bin/micromamba,target=/tmp/micromamba \
    /tmp/micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/cudnn \
        --override-channels --channel conda-forge \
        cudatoolkit=10.2 \
        cudnn=7 \
    && rm -rf /tmp/mamba

# Install conda-forge's packages in /opt/python. It is solved on its own, and never activated.
RUN --mount=type=bind,from=micromamba,source=/bin/micromamba,target=/tmp/micromamba \
    /tmp/micromamba create --yes --root-prefix /tmp/mamba --prefix /opt/python \
        --override-channels --channel conda-forge \
        pip \
        python=3.7 \
    && rm -rf /tmp/mamba

# Builds find the parts through these variables.
ENV LANG="C.UTF-8" \
    CC="gcc" \
    CXX="g++" \
    CUDA_HOME="/usr" \
    CUDA_PATH="/usr" \
    CUDA_ROOT="/usr" \
    CUDA_TOOLKIT_ROOT_DIR="/usr" \
    CUDAARCHS="61" \
    CUDAHOSTCXX="/usr/local/bin/c++" \
    TORCH_CUDA_ARCH_LIST="6.1" \
    NVIDIA_DRIVER_CAPABILITIES="compute,utility" \
    CUDNN_ROOT="/opt/cudnn" \
    CUDNN_ROOT_DIR="/opt/cudnn" \
    CUDNN_HOME="/opt/cudnn" \
    CUDNN_PATH="/opt/cudnn" \
    CUDNN_INCLUDE_DIR="/opt/cudnn/include" \
    CUDNN_LIB_DIR="/opt/cudnn/lib" \
    VIRTUAL_ENV="/opt/venv" \
    PATH="/opt/venv/bin:/usr/local/bin:/opt/python/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"

# tools: Many test suites assume the locale en_US.UTF-8.
RUN eval 'test -d /usr/lib/locale/en_US.utf8 || localedef --no-archive --inputfile=en_US --charmap=UTF-8 en_US.UTF-8'

# gcc 10.2: Make this release the default cc, c++, gcc and g++, since /usr/local/bin comes first on
# PATH.
RUN for tool in gcc g++ cpp gcov gcc-ar gcc-nm gcc-ranlib; do ln -s "/usr/bin/$tool-10" "/usr/local/bin/$tool"; done \
    && ln -s gcc /usr/local/bin/cc \
    && ln -s g++ /usr/local/bin/c++

# cuda 11.2: Debian's toolkit pulls in a real driver library, which would hide the stub or the
# host's driver, so its links are removed. Builds look for the libraries and stubs in
# $CUDA_HOME/lib64, and conda's linker does not search Debian's directory. nvcc is pointed at this
# image's compiler.
# The image has no driver, and the toolkit's stub is kept off the loader's path. A program that
# needs libcuda.so.1 starts only when `docker run --gpus` mounts the host's driver.
RUN rm -f /usr/lib/x86_64-linux-gnu/libcuda.so /usr/lib/x86_64-linux-gnu/libcuda.so.1 \
    && mkdir -p /usr/lib64 \
    && ln -s /usr/lib/x86_64-linux-gnu/stubs /usr/lib64/stubs \
    && dpkg -L nvidia-cuda-dev | grep -E '^/usr/lib/x86_64-linux-gnu/lib[^/]+[.](so|a)$' | xargs ln -s -t /usr/lib64 \
    && ln -sf /usr/local/bin/cc /usr/lib/nvidia-cuda-toolkit/bin/gcc \
    && ln -sf /usr/local/bin/c++ /usr/lib/nvidia-cuda-toolkit/bin/g++

# cudnn 7: cuDNN, which has effect only with CUDA
RUN ln -s /opt/cudnn/include/cudnn*.h /usr/local/include \
    && ln -s /opt/cudnn/lib/libcudnn*.so* /usr/local/lib

# Install pip's packages in a virtual environment, which also sees the system's packages.
RUN python3 -m venv --system-site-packages /opt/venv \
    && pip install --no-cache-dir --upgrade pip \
    && pip install --no-cache-dir \
        filelock \
        gast==0.3.2 \
        'numpy<1.20' \
        'onnx<1.7' \
        packaging \
        'protobuf<3.21' \
        pytest \
        'setuptools<60' \
        torch==1.4.0

# A login shell resets PATH, so set it there too. Then refresh the loader's cache.
RUN echo PATH=/opt/venv/bin:/usr/local/bin:/opt/python/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin >/etc/profile.d/envgen.sh \
    && ldconfig
