# wav2letter-mkl-openmpi, rendered by envgen:
#   base: debian:12
#   platform: linux/amd64
#   compiler: gcc-12
#   blas: mkl
#   mpi: openmpi
#   fftw: any
#   googletest: any
#   onednn: any
#
# Its parts:
#   tools (apt): Ninja, Make, pkg-config, git, ccache and common utilities, which every environment
#     has
#   gcc 12.2 (apt): The GNU C and C++ compilers
#   cmake 3.25.1 (apt): CMake, which every environment has
#   mkl 2020 (apt): Intel's Math Kernel Library, under Intel's own licence
#   openmpi 4.1 (apt): Open MPI
#   fftw 3.3 (apt): FFTW, for Fourier transforms
#   googletest 1.12 (apt): GoogleTest and GoogleMock
#   onednn 2.6 (apt): oneDNN, the library of neural network primitives
#   packages (apt): the matrix or the project asks for them
#
# Each build takes the newest packages that fit. `envgen render --locked` pins every file.
# With Podman, pass `--format docker`, or it ignores SHELL.
# hadolint global ignore=DL3003,DL3006,DL3008,DL3013,DL3059,SC1003,SC2016,SC3009
ARG BASE=debian:12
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
        libdnnl-dev \
        libfftw3-dev \
        libgflags-dev \
        libgmock-dev \
        libgoogle-glog-dev \
        libgtest-dev \
        libmkl-dev \
        libopenmpi-dev \
        libsndfile1-dev \
        locales \
        make \
        netbase \
        ninja-build \
        ocl-icd-opencl-dev \
        openmpi-bin \
        patch \
        pkg-config \
        tzdata \
        unzip \
        xz-utils \
    && rm -rf /var/lib/apt/lists/*

# Builds find the parts through these variables.
ENV LANG="C.UTF-8" \
    CC="gcc" \
    CXX="g++" \
    MKLROOT="/opt/intel/mkl" \
    OMPI_CC="cc" \
    OMPI_CXX="c++" \
    OMPI_FC="gfortran" \
    OMPI_ALLOW_RUN_AS_ROOT="1" \
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1" \
    OMPI_MCA_btl_vader_single_copy_mechanism="none" \
    OMPI_MCA_plm_rsh_agent="/bin/false" \
    OMPI_MCA_rmaps_base_oversubscribe="1" \
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe" \
    PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    CPATH="/usr/include/mkl" \
    CMAKE_INCLUDE_PATH="/usr/include/mkl"

# tools: Many test suites assume the locale en_US.UTF-8.
RUN eval 'test -d /usr/lib/locale/en_US.utf8 || localedef --no-archive --inputfile=en_US --charmap=UTF-8 en_US.UTF-8'

# gcc 12.2: Make this release the default cc, c++, gcc and g++, since /usr/local/bin comes first on
# PATH.
RUN for tool in gcc g++ cpp gcov gcc-ar gcc-nm gcc-ranlib; do ln -s "/usr/bin/$tool-12" "/usr/local/bin/$tool"; done \
    && ln -s gcc /usr/local/bin/cc \
    && ln -s g++ /usr/local/bin/c++

# mkl 2020: The distribution spreads MKL over /usr, and builds expect Intel's own layout.
RUN mkdir -p /usr/local/include \
    && printf '%s\n' '#include <mkl_cblas.h>' >/usr/local/include/cblas.h \
    && mkdir -p /opt/intel/mkl/lib \
    && ln -s /usr/include/mkl /opt/intel/mkl/include \
    && ln -s /usr/lib/x86_64-linux-gnu/libmkl_* /opt/intel/mkl/lib \
    && ln -s . /opt/intel/mkl/lib/intel64

# A login shell resets PATH, so set it there too. Then refresh the loader's cache.
RUN echo PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin >/etc/profile.d/envgen.sh \
    && ldconfig
