# What provides a header, library, program or Python module. `diagnose` and `init` both read it.
#
# What is asked for:  header, library (to CMake, pkg-config or the linker; the key counts as one),
#                     program, module, macro, debian (the packages that it replaces). Each is a list
#                     of words, in which case does not count and a final * stands for any ending.
# What provides it:   axis (with value), cuda_lib, apt or pip. With none, every environment has it.
# conda:              conda-forge's package, for a header that the base's `apt` lacks. With `unsure`,
#                     it is taken unless the base's index shows the header.
# of_gcc:             the apt package for the gcc in use, if each version of gcc has its own.
# large:              `init` leaves it out unless the project requires it.

always:
  library: >-
    threads pthread pthreads m c dl rt util resolv nsl atomic anl gcc gcc_s stdc++ stdc++fs gomp
    openmp iconv intl pkgconfig git ccache unixcommands
  program: >-
    cmake ctest ninja make gmake pkg-config pkgconf git ccache cc c++ gcc g++ ar as ld nm ranlib
    strip objcopy sh bash sed awk grep cat cp diff env tar gzip perl
  debian: >-
    cmake ninja-build make pkg-config pkgconf git ccache gcc g++ build-essential libc6-dev libc-dev
    debhelper* dh-* dpkg-dev cdbs quilt dpatch d-shlibs pkg-kde-tools chrpath pybuild-* fakeroot
    gnome-pkg-tools architecture-is-* lsb-release

# Axes

bazel: {axis: bazel, program: bazel, debian: bazel-bootstrap}
blas:
  axis: blas
  value: openblas
  library: cblas openblas lapack
  header: cblas.h
  debian: libblas-dev libopenblas-dev liblapack-dev
blis: {axis: blas, value: blis, header: blis.h blis/*, large: true}
mkl: {axis: blas, value: mkl, library: mkl*, header: mkl*, debian: libmkl-dev, large: true}
cuda:
  axis: cuda
  value: "12.4"
  large: true
  library: cudatoolkit cudart cudart_static cudadevrt culibos cuda_driver toolkit
  header: >-
    cuda.h cuda_runtime* cuda_fp16.h cuda_bf16.h cuComplex.h device_launch_parameters.h
    driver_types.h vector_types.h cooperative_groups* crt/host_*
  program: nvcc
  debian: nvidia-cuda-*
cudnn: {axis: cudnn, library: cudnn*, header: cudnn*, large: true}
nccl: {axis: nccl, library: nccl_static, header: nccl.h, large: true}
cutensor: {axis: cutensor, library: cutensor*, header: cutensor*, large: true}
fftw: {axis: fftw, library: fftw3*, header: fftw3.h, debian: libfftw3-dev}
gtest:
  axis: googletest
  library: gtest_main gmock gmock_main googletest
  header: gtest/* gmock/*
  debian: libgtest-dev libgmock-dev
mpi:
  axis: mpi
  large: true
  library: ompi*
  header: mpi.h
  program: mpicc mpicxx mpic++ mpirun mpiexec
  debian: mpi-default-* libopenmpi-dev
onednn: {axis: onednn, library: dnnl, header: dnnl* oneapi/dnnl/*, debian: libdnnl-dev, large: true}
opencl: {axis: opencl, header: CL/*, debian: ocl-icd-opencl-dev opencl-headers, large: true}
opencv: {axis: opencv, library: opencv*, header: opencv2/*, debian: libopencv-*, large: true}
protobuf:
  axis: protobuf
  library: protobuf-lite
  header: google/protobuf/*
  program: protoc
  debian: libprotobuf-dev protobuf-compiler
pybind11: {axis: pybind11, header: pybind11/*, module: pybind11, debian: pybind11-dev}
python:
  axis: python
  library: python3* pythoninterp pythonlibs
  header: Python.h
  program: python python3 python3-config pip pip3
  debian: python3 python3-all python3-dev python3-all-dev libpython3-dev
torch: {axis: pytorch, header: torch/* ATen/*, module: torch, debian: libtorch-dev, large: true}

# CUDA's libraries

cublas: {cuda_lib: cublas, library: cublas* nvblas, header: cublas*}
cufft: {cuda_lib: cufft, library: cufft*, header: cufft*}
cufile: {cuda_lib: cufile, library: cufile_rdma, header: cufile.h}
cuobjdump: {cuda_lib: cuobjdump, program: cuobjdump nvdisasm}
cupti: {cuda_lib: cupti, library: cupti* nvperf* pcsamplingutil, header: cupti*}
curand: {cuda_lib: curand, library: curand*, header: curand*}
cusolver: {cuda_lib: cusolver, library: cusolver*, header: cusolver*}
cusparse: {cuda_lib: cusparse, header: cusparse.h cusparse_*}
npp: {cuda_lib: npp, library: npp*, header: npp*}
nvfatbin: {cuda_lib: nvfatbin, header: nvFatbin.h}
nvjitlink: {cuda_lib: nvjitlink, header: nvJitLink.h}
nvjpeg: {cuda_lib: nvjpeg, header: nvjpeg.h}
nvml: {cuda_lib: nvml, library: nvidia-ml nvml_static, header: nvml.h}
nvprune: {cuda_lib: nvprune, program: nvprune}
nvptxcompiler: {cuda_lib: nvptxcompiler, library: nvptxcompiler_static, header: nvPTXCompiler.h}
nvrtc: {cuda_lib: nvrtc, library: nvrtc*, header: nvrtc.h}
nvtx: {cuda_lib: nvtx, library: nvtoolsext nvtx3*, header: nvToolsExt* nvtx3/*}
cuda_profiler_api: {cuda_lib: profiler-api, header: cuda_profiler_api.h cudaProfiler.h}
cublas_static: {cuda_lib: cublas-static, library: cublaslt_static}
cufft_static: {cuda_lib: cufft-static, library: cufft_static_nocallback cufftw_static}
curand_static: {cuda_lib: curand-static}
cusolver_static: {cuda_lib: cusolver-static, library: cusolver_lapack_static cusolver_metis_static}
cusparse_static: {cuda_lib: cusparse-static}
nppc_static:
  cuda_lib: npp-static
  library: >-
    nppial_static nppicc_static nppidei_static nppif_static nppig_static nppim_static nppist_static
    nppisu_static nppitc_static npps_static
nvjpeg_static: {cuda_lib: nvjpeg-static}
nvrtc_static: {cuda_lib: nvrtc-static, library: nvrtc-builtins_static nvrtc_builtins_static}
thrust: {cuda_lib: cccl, library: cub cccl, header: thrust/* cub/* cuda/std/* cuda/atomic nv/target}

# Libraries

absl: {apt: libabsl-dev, conda: libabseil, library: absl_* abseil, header: absl/*}
acl: {apt: libacl1-dev, header: sys/acl.h}
aio: {apt: libaio-dev, header: libaio.h}
alsa: {apt: libasound2-dev, library: asound, header: alsa/*}
archive: {apt: libarchive-dev, header: archive.h}
armadillo: {apt: libarmadillo-dev, header: armadillo}
asio: {apt: libasio-dev, header: asio.hpp}
atlas: {apt: libatlas-base-dev, library: lapack_atlas, header: atlas_*.h clapack.h}
avcodec: {apt: libavcodec-dev, header: libavcodec/*, large: true}
avformat: {apt: libavformat-dev, header: libavformat/*, large: true}
avutil: {apt: libavutil-dev, header: libavutil/*, large: true}
benchmark: {apt: libbenchmark-dev, header: benchmark/benchmark.h}
boost: {apt: libboost-dev, conda: libboost-headers, header: boost/*, library: boost_headers}
boost_atomic: {apt: libboost-atomic-dev}
boost_chrono: {apt: libboost-chrono-dev}
boost_date_time: {apt: libboost-date-time-dev}
boost_filesystem: {apt: libboost-filesystem-dev, header: boost/filesystem*}
boost_iostreams: {apt: libboost-iostreams-dev, header: boost/iostreams/*}
boost_locale: {apt: libboost-locale-dev}
boost_log: {apt: libboost-log-dev, library: boost_log_setup}
boost_program_options: {apt: libboost-program-options-dev, header: boost/program_options*}
boost_python: {apt: libboost-python-dev, library: boost_python*}
boost_random: {apt: libboost-random-dev}
boost_regex: {apt: libboost-regex-dev}
boost_serialization: {apt: libboost-serialization-dev}
boost_system: {apt: libboost-system-dev}
boost_thread: {apt: libboost-thread-dev, header: boost/thread*}
boost_timer: {apt: libboost-timer-dev}
boost_unit_test_framework: {apt: libboost-test-dev, library: boost_test, header: boost/test/*}
brotli: {apt: libbrotli-dev, library: brotli*, header: brotli/*}
bsd: {apt: libbsd-dev, library: bsd-overlay, header: bsd/*}
bzip2: {apt: libbz2-dev, library: bz2, header: bzlib.h}
c-ares: {apt: libc-ares-dev, library: cares, header: ares.h}
cairo: {apt: libcairo2-dev, header: cairo.h cairo/*}
cap: {apt: libcap-dev, header: sys/capability.h}
catch2: {apt: catch2, conda: catch2>=3, unsure: true, header: catch2/*}
catch2-v2: {apt: catch2, conda: catch2<3, header: catch2/catch.hpp catch2/catch_reporter_*}
cereal: {apt: libcereal-dev, header: cereal/*}
ceres: {apt: libceres-dev, conda: ceres-solver, header: ceres/*, large: true}
check: {apt: check, header: check.h}
cjson: {apt: libcjson-dev, header: cjson/*}
cli11: {apt: libcli11-dev, conda: cli11, header: CLI/*}
cmocka: {apt: libcmocka-dev, header: cmocka.h}
config: {apt: libconfig-dev, header: libconfig.h}
cppunit: {apt: libcppunit-dev, header: cppunit/*}
crypt: {apt: libcrypt-dev, header: crypt.h}
cunit: {apt: libcunit1-dev, header: CUnit/*}
curl: {apt: libcurl4-openssl-dev, header: curl/*, debian: libcurl4-*}
curses: {apt: libncurses-dev, library: ncurses* tinfo, header: curses.h ncurses* term.h}
cxxopts: {apt: libcxxopts-dev, header: cxxopts.hpp}
dbus-1: {apt: libdbus-1-dev, library: dbus1, header: dbus/*}
deflate: {apt: libdeflate-dev, header: libdeflate.h}
doctest: {apt: doctest-dev, header: doctest/*}
double-conversion: {apt: libdouble-conversion-dev, header: double-conversion/*}
edit: {apt: libedit-dev, header: histedit.h editline/*}
eigen3: {apt: libeigen3-dev, library: eigen, header: Eigen/* eigen3/* unsupported/Eigen/*}
elf: {apt: libelf-dev, header: libelf.h gelf.h}
ev: {apt: libev-dev, header: ev.h}
event: {apt: libevent-dev, library: event_*, header: event.h event2/*}
expat: {apt: libexpat1-dev, header: expat.h}
ffi: {apt: libffi-dev, header: ffi.h}
flac: {apt: libflac-dev, header: FLAC/*}
flatbuffers: {apt: libflatbuffers-dev flatbuffers-compiler, header: flatbuffers/*, program: flatc}
fmt: {apt: libfmt-dev, conda: fmt, header: fmt/*}
fontconfig: {apt: libfontconfig-dev, header: fontconfig/*}
freetype: {apt: libfreetype-dev, library: freetype2, header: ft2build.h}
fuse3: {apt: libfuse3-dev, header: fuse3/*}
gcrypt: {apt: libgcrypt20-dev, header: gcrypt.h}
gflags: {apt: libgflags-dev, header: gflags/*}
gif: {apt: libgif-dev, header: gif_lib.h}
git2: {apt: libgit2-dev, header: git2.h}
glew: {apt: libglew-dev, header: GL/glew.h}
glfw3: {apt: libglfw3-dev, library: glfw, header: GLFW/*}
glib-2.0: {apt: libglib2.0-dev, library: glib glib2 gio-* gobject-2.0 gmodule-* gthread-2.0, header: glib.h glib/* glib-object.h gio/*}
glm: {apt: libglm-dev, header: glm/*}
glog: {apt: libgoogle-glog-dev, conda: glog, header: glog/*}
gmp: {apt: libgmp-dev, library: gmpxx, header: gmp.h gmpxx.h}
gnutls: {apt: libgnutls28-dev, header: gnutls/*}
grpc: {apt: libgrpc++-dev protobuf-compiler-grpc, library: grpc++, header: grpc/* grpcpp/*, large: true}
gsl: {apt: libgsl-dev, library: gslcblas, header: gsl/gsl_*}
gtk+-3.0: {apt: libgtk-3-dev, header: gtk/*, large: true}
harfbuzz: {apt: libharfbuzz-dev, header: hb.h}
hdf5: {apt: libhdf5-dev, header: hdf5.h H5Cpp.h}
hiredis: {apt: libhiredis-dev, header: hiredis/*}
hwloc: {apt: libhwloc-dev, header: hwloc.h}
icu: {apt: libicu-dev, library: icu-* icuuc icui18n, header: unicode/*}
idn2: {apt: libidn2-dev, header: idn2.h}
jansson: {apt: libjansson-dev, header: jansson.h}
jemalloc: {apt: libjemalloc-dev, header: jemalloc/*}
jpeg: {apt: libjpeg-dev, library: jpeg-turbo, header: jpeglib.h}
json-c: {apt: libjson-c-dev, header: json-c/*}
jsoncpp: {apt: libjsoncpp-dev, header: json/json.h jsoncpp/*}
lapacke: {apt: liblapacke-dev, header: lapacke.h}
lcms2: {apt: liblcms2-dev, header: lcms2.h}
leveldb: {apt: libleveldb-dev, header: leveldb/*}
llvm: {apt: llvm-dev, header: llvm/*, program: llvm-config, large: true}
lmdb: {apt: liblmdb-dev, header: lmdb.h}
lua: {apt: liblua5.3-dev, library: lua5.3 lua-5.3, header: lua.h}
lz4: {apt: liblz4-dev, header: lz4*}
lzma: {apt: liblzma-dev, library: xz_utils, header: lzma.h}
lzo2: {apt: liblzo2-dev, library: lzo, header: lzo/*}
magic: {apt: libmagic-dev, header: magic.h}
mbedtls: {apt: libmbedtls-dev, library: mbedcrypto, header: mbedtls/*}
md: {apt: libmd-dev}
metis: {apt: libmetis-dev, header: metis.h}
mnl: {apt: libmnl-dev, header: libmnl/*}
mpfr: {apt: libmpfr-dev, header: mpfr.h}
msgpack: {apt: libmsgpack-dev, header: msgpack.h}
netcdf: {apt: libnetcdf-dev, header: netcdf.h}
nettle: {apt: nettle-dev, library: hogweed, header: nettle/*}
nghttp2: {apt: libnghttp2-dev, header: nghttp2/*}
nlohmann_json: {apt: nlohmann-json3-dev, conda: nlohmann_json, header: nlohmann/*}
numa: {apt: libnuma-dev, header: numa.h}
ogg: {apt: libogg-dev, header: ogg/*}
opengl: {apt: libgl-dev libglu1-mesa-dev, library: gl glu, header: GL/gl.h GL/glu.h, large: true}
openssl: {apt: libssl-dev, library: ssl crypto, header: openssl/*}
opus: {apt: libopus-dev, header: opus.h opus/*}
pam: {apt: libpam0g-dev, header: security/pam_*}
pcap: {apt: libpcap-dev, header: pcap.h pcap/*}
pcre2: {apt: libpcre2-dev, library: pcre2-*, header: pcre2.h}
png: {apt: libpng-dev, library: png16, header: png.h}
popt: {apt: libpopt-dev, header: popt.h}
postgresql: {apt: libpq-dev, library: pq, header: libpq-fe.h, program: pg_config}
pugixml: {apt: libpugixml-dev, header: pugixml.hpp}
qt5: {apt: qtbase5-dev, library: qt5core qt5gui qt5widgets qt5network qt5test, large: true}
qt6: {apt: qt6-base-dev, library: qt6core qt6gui qt6widgets qt6network qt6test, large: true}
rapidjson: {apt: rapidjson-dev, header: rapidjson/*}
re2: {apt: libre2-dev, header: re2/*}
readline: {apt: libreadline-dev, header: readline/*}
samplerate: {apt: libsamplerate0-dev, header: samplerate.h}
sdl2: {apt: libsdl2-dev, header: SDL2/* SDL.h, large: true}
seccomp: {apt: libseccomp-dev, header: seccomp.h}
snappy: {apt: libsnappy-dev, header: snappy*}
sndfile: {apt: libsndfile1-dev, header: sndfile.h*}
sodium: {apt: libsodium-dev, header: sodium.h}
spdlog: {apt: libspdlog-dev, conda: spdlog, header: spdlog/*}
sqlite3: {apt: libsqlite3-dev, library: sqlite, header: sqlite3.h}
ssh2: {apt: libssh2-1-dev, header: libssh2.h}
suitesparse: {apt: libsuitesparse-dev, library: cholmod umfpack, header: suitesparse/* cholmod.h}
swscale: {apt: libswscale-dev, header: libswscale/*, large: true}
systemd: {apt: libsystemd-dev, header: systemd/*}
tbb: {apt: libtbb-dev, conda: tbb-devel, header: tbb/* oneapi/tbb*}
tiff: {apt: libtiff-dev, library: tiff-4, header: tiff.h tiffio.h}
tinyxml2: {apt: libtinyxml2-dev, header: tinyxml2.h}
udev: {apt: libudev-dev, header: libudev.h}
unistring: {apt: libunistring-dev, header: unistr.h}
unwind: {apt: libunwind-dev, header: libunwind.h}
uring: {apt: liburing-dev, header: liburing.h}
usb-1.0: {apt: libusb-1.0-0-dev, library: usb, header: libusb.h libusb-1.0/*}
utf8proc: {apt: libutf8proc-dev, header: utf8proc.h}
uuid: {apt: uuid-dev, header: uuid/*}
uv: {apt: libuv1-dev, header: uv.h}
vorbis: {apt: libvorbis-dev, library: vorbis*, header: vorbis/*}
vulkan: {apt: libvulkan-dev, header: vulkan/*}
webp: {apt: libwebp-dev, library: webp*, header: webp/*}
x11: {apt: libx11-dev, header: X11/Xlib.h X11/Xutil.h}
xml2: {apt: libxml2-dev, library: xml-2.0, header: libxml/*, program: xml2-config}
xslt: {apt: libxslt1-dev, header: libxslt/*}
xxhash: {apt: libxxhash-dev, header: xxhash.h}
yaml: {apt: libyaml-dev, library: yaml-0.1, header: yaml.h}
yaml-cpp: {apt: libyaml-cpp-dev, header: yaml-cpp/*}
zip: {apt: libzip-dev, header: zip.h}
zlib: {apt: zlib1g-dev, library: z, header: zlib.h}
zmq: {apt: libzmq3-dev, library: zeromq, header: zmq.h}
zstd: {apt: libzstd-dev, header: zstd.h}

# Programs

asciidoctor: {apt: asciidoctor, program: asciidoctor, large: true}
autoconf: {apt: autoconf, program: autoconf autoreconf autoheader}
autoconf-archive: {apt: autoconf-archive, macro: AX_*}
automake: {apt: automake, program: automake* aclocal*}
bc: {apt: bc, program: bc}
bison: {apt: bison, program: bison yacc}
bzip2-program: {apt: bzip2, program: bzip2 bunzip2}
curl-program: {apt: curl, program: curl}
doxygen: {apt: doxygen, program: doxygen, large: true}
file: {apt: file, program: file}
flex: {apt: flex libfl-dev, library: fl, header: FlexLexer.h, program: flex lex}
fortran:
  apt: gfortran
  of_gcc: libgfortran-{gcc}-dev
  conda: gfortran={gcc}
  library: gfortran
  program: gfortran fortran
  large: true
gawk: {apt: gawk, program: gawk}
gettext: {apt: gettext autopoint, program: msgfmt xgettext autopoint, macro: AM_GNU_GETTEXT* AM_ICONV}
gperf: {apt: gperf, program: gperf}
gtk-doc: {apt: gtk-doc-tools, program: gtkdocize, large: true}
help2man: {apt: help2man, program: help2man}
java: {apt: default-jdk-headless, library: jni, header: jni.h, program: java javac, large: true}
libtool: {apt: libtool libtool-bin, program: libtool libtoolize, macro: LT_* AC_PROG_LIBTOOL}
jq: {apt: jq, program: jq}
m4: {apt: m4, program: m4}
meson: {apt: meson, program: meson}
nodejs: {apt: nodejs, program: node nodejs, large: true}
nasm: {apt: nasm, program: nasm}
patch: {apt: patch, program: patch}
patchelf: {apt: patchelf, program: patchelf}
procps: {apt: procps, program: ps pgrep free}
ragel: {apt: ragel, program: ragel}
re2c: {apt: re2c, program: re2c}
ruby: {apt: ruby, program: ruby, large: true}
swig: {apt: swig, program: swig}
tcl: {apt: tcl-dev, library: tclsh, header: tcl.h, program: tclsh}
texinfo: {apt: texinfo, program: makeinfo}
unzip: {apt: unzip, program: unzip}
valgrind: {apt: valgrind, header: valgrind/*, program: valgrind, large: true}
wget: {apt: wget, program: wget}
xsltproc: {apt: xsltproc, program: xsltproc}
xxd: {apt: xxd, program: xxd}
xz: {apt: xz-utils, program: xz}
yasm: {apt: yasm, program: yasm}
zip-program: {apt: zip, program: zip}

# Python modules that build files ask for, or whose name on PyPI the other registries do not tell

cvxpy: {pip: cvxpy, module: cvxpy}
cython: {pip: cython, program: cython, module: cython}
dm-tree: {pip: dm-tree, module: tree}
expecttest: {pip: expecttest, module: expecttest}
hydra-core: {pip: hydra-core, module: hydra}
jaxlib: {pip: jaxlib, module: jaxlib}
numpy: {pip: numpy, header: numpy/*, module: numpy}
onnxruntime: {pip: onnxruntime, module: onnxruntime}
opencv-python: {pip: opencv-python-headless, module: cv2}
pillow: {pip: pillow, module: PIL}
pyarrow: {pip: pyarrow, module: pyarrow}
pytest: {pip: pytest, program: pytest, module: pytest}
python-ninja: {pip: ninja, module: ninja}
python-protobuf: {pip: protobuf, module: google}
pyyaml: {pip: pyyaml, module: yaml}
rdkit: {pip: rdkit, module: rdkit}
ruamel-yaml: {pip: ruamel.yaml, module: ruamel}
scikit-learn: {pip: scikit-learn, module: sklearn}
setuptools: {pip: setuptools, module: setuptools pkg_resources distutils}
python-tensorflow: {pip: tensorflow, module: tensorflow, large: true}
python-triton: {pip: triton, module: triton, large: true}
python-vtk: {pip: vtk, module: vtk vtkmodules, large: true}
imagemagick: {apt: imagemagick, program: compare composite convert identify mogrify montage}
