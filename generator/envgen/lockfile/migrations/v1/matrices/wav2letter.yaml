# For speech recognition on the CPU: either BLAS behind <cblas.h>, with and without MPI.
version: 1
name: wav2letter
matrix:
  base: debian:12
  compiler: gcc-12
  blas: [openblas, mkl]
  mpi: [none, openmpi]
  onednn: any
  fftw: any
  googletest: any
include:
  - {name: wav2letter-inference, blas: openblas, onednn: none, fftw: none}
overrides:
  - when: {fftw: any}
    packages:
      apt: [libgflags-dev, libgoogle-glog-dev, libsndfile1-dev]
