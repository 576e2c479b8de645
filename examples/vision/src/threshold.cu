#include <cuda.h>

#include <stdexcept>
#include <string>

#include "picture.h"

namespace vision {
namespace {

__global__ void threshold_kernel(std::uint8_t* pixels, size_t count, std::uint8_t level) {
  const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count) pixels[at] = pixels[at] > level ? 255 : 0;
}

void require(int status) {
  if (status != 0) throw std::runtime_error("CUDA error " + std::to_string(status));
}

}  // namespace

int gpu_count() {
  int count = 0;
  return cuInit(0) == CUDA_SUCCESS && cuDeviceGetCount(&count) == CUDA_SUCCESS ? count : 0;
}

Picture threshold_on_gpu(Picture picture, std::uint8_t level) {
  const size_t count = picture.pixels.size();
  if (count == 0) return picture;
  require(cudaFree(nullptr));  // makes the context that the driver's calls use
  CUdeviceptr pixels;
  require(cuMemAlloc(&pixels, count));
  require(cuMemcpyHtoD(pixels, picture.pixels.data(), count));
  threshold_kernel<<<(count + 255) / 256, 256>>>(reinterpret_cast<std::uint8_t*>(pixels), count,
                                                 level);
  require(cudaGetLastError());
  require(cuMemcpyDtoH(picture.pixels.data(), pixels, count));
  require(cuMemFree(pixels));
  return picture;
}

}  // namespace vision
