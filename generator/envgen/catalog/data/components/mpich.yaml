summary: MPICH
axis: mpi
providers:
  apt:
    versions: {debian:11: 3.4, debian:12: 4.0, debian:13: 4.2}
    packages: [libmpich-dev, mpich]
  conda:
    versions: [3.3, 3.4, 4.0, 4.1, 4.2, 4.3, 5.0]
    packages: [mpich@pin@]
env: {MPICH_CC: cc, MPICH_CXX: c++, MPICH_FC: gfortran}
check: |
  cat >main.c <<'END'
  #include <mpi.h>
  #include <stdio.h>
  int main(void) {
    int ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    puts(MPICH_VERSION);
    return MPI_Finalize() || ranks != 2;
  }
  END
  mpicc main.c -o main
  mpirun -n 2 ./main >version
  expect_version "$(head -n 1 version)"
