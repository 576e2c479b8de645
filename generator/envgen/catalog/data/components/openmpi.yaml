summary: Open MPI
axis: mpi
providers:
  apt:
    versions:
      debian<=12: 4.1
      debian:13: 5.0
      ubuntu:18.04: 2.1
      ubuntu:20.04: 4.0
      ubuntu:22.04: 4.1
      ubuntu:24.04: 4.1
      ubuntu:26.04: 5.0
    packages: [libopenmpi-dev, openmpi-bin]
  conda:
    versions: [4.0, 4.1, 5.0]
    packages: [openmpi@pin@]
# Its wrappers call this environment's compiler, and mpirun works in a container: with more ranks
# than cores, as root, and without the right to trace other processes.
env:
  OMPI_CC: cc
  OMPI_CXX: c++
  OMPI_FC: gfortran
  OMPI_ALLOW_RUN_AS_ROOT: 1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: 1
  OMPI_MCA_btl_vader_single_copy_mechanism: none
  OMPI_MCA_plm_rsh_agent: /bin/false
  OMPI_MCA_rmaps_base_oversubscribe: 1
  PRTE_MCA_rmaps_default_mapping_policy: :oversubscribe
check: |
  cat >main.c <<'END'
  #include <mpi.h>
  #include <stdio.h>
  int main(void) {
    int ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    printf("%d.%d.%d\n", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION);
    return MPI_Finalize() || ranks != 2;
  }
  END
  mpicc main.c -o main
  HOME=$PWD mpirun -n 2 ./main >version
  expect_version "$(head -n 1 version)"
