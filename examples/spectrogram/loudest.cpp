// Prints the loudest frequency band of a mono recording. Under MPI, the ranks share its frames.
#include <dnnl.h>
#include <fftw3.h>
#include <gflags/gflags.h>
#include <glog/logging.h>
#include <sndfile.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "bands.h"

DEFINE_int32(bands, 16, "how many bands to tell apart");
constexpr int frame_size = 256, bins = frame_size / 2;

// Adds up the spectra of every `step`th frame, from the `first` on.
static std::vector<float> spectrum_of(SNDFILE *file, int first, int step) {
  double frame[frame_size];
  fftw_complex transform[bins + 1];
  const fftw_plan plan = fftw_plan_dft_r2c_1d(frame_size, frame, transform, FFTW_ESTIMATE);
  std::vector<float> rows;
  for (int i = 0; sf_read_double(file, frame, frame_size) == frame_size; ++i) {
    if (i % step != first) continue;
    fftw_execute(plan);
    for (int bin = 0; bin < bins; ++bin)
      rows.push_back(std::hypot(transform[bin][0], transform[bin][1]));
  }
  fftw_destroy_plan(plan);
  const std::vector<float> ones(rows.size() / bins, 1);
  std::vector<float> sum(bins);
  CHECK(!ones.empty()) << "the recording is too short";
  CHECK_EQ(dnnl_sgemm('N', 'N', 1, bins, ones.size(), 1, ones.data(), ones.size(), rows.data(), bins,
                      0, sum.data(), bins),
           dnnl_success);
  return sum;
}

int main(int argc, char **argv) {
  google::InitGoogleLogging(argv[0]);
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  CHECK(argc == 2 && FLAGS_bands > 0 && FLAGS_bands <= bins) << "usage: loudest [--bands=N] FILE";
  int rank = 0, ranks = 1;
#ifdef WITH_MPI
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  SF_INFO info{};
  SNDFILE *file = sf_open(argv[1], SFM_READ, &info);
  CHECK(file && info.channels == 1) << argv[1] << " is not a mono recording";
  std::vector<float> bands = to_bands(spectrum_of(file, rank, ranks), FLAGS_bands);
  sf_close(file);
#ifdef WITH_MPI
  MPI_Allreduce(MPI_IN_PLACE, bands.data(), bands.size(), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  const int band = std::max_element(bands.begin(), bands.end()) - bands.begin();
  const int hertz = bins / FLAGS_bands * info.samplerate / frame_size;
  if (rank == 0) std::printf("%d to %d Hz\n", band * hertz, (band + 1) * hertz);
}
