#include <algorithm>

#include "backends.h"

__global__ void add(float *a, const float *b, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) a[i] = fmaxf(a[i], b[i]) + log1pf(expf(-fabsf(a[i] - b[i])));
}

Vector on_cuda(Vector a, const Vector &b) {
  const int count = a.size();
  float *both;
  if (cudaMallocManaged(&both, 2 * count * sizeof(float)) != cudaSuccess) throw NoDevice("no GPU");
  std::copy(b.begin(), b.end(), std::copy(a.begin(), a.end(), both));
  add<<<(count + 127) / 128, 128>>>(both, both + count, count);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status == cudaSuccess) std::copy_n(both, count, a.begin());
  cudaFree(both);
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  return a;
}
