// Each gives log(exp(a[i]) + exp(b[i])) for two vectors of one length.
#pragma once

#include <stdexcept>
#include <vector>

using Vector = std::vector<float>;

struct NoDevice : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Vector on_cuda(Vector a, const Vector &b);
Vector on_opencl(Vector a, const Vector &b);
