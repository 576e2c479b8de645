#include "bands.h"

#include <cblas.h>

std::vector<float> to_bands(const std::vector<float> &spectrum, int count) {
  const int width = spectrum.size() / count;
  const std::vector<float> ones(width, 1);
  std::vector<float> bands(count);
  cblas_sgemv(CblasRowMajor, CblasNoTrans, count, width, 1, spectrum.data(), width, ones.data(), 1,
              0, bands.data(), 1);
  return bands;
}
