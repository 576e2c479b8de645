#include <cstdio>
#include <cstdlib>
#if CUBLAS
#include <cublas_v2.h>
#endif

__global__ void twice(float *numbers) { numbers[threadIdx.x] *= 2; }

static void require(const char *what, int status, const char *text) {
  if (!status) return;
  std::printf("error: %s gave %d: %s\n", what, status, text);
  std::exit(1);
}

static void cuda(const char *what, cudaError_t status) {
  require(what, status, cudaGetErrorString(status));
}

// With no argument, it only says what the runtime answers.
int main(int count, char **) {
  int devices = 0;
  if (count == 1) {
    std::printf("cudaGetDeviceCount gave %d\n", (int)cudaGetDeviceCount(&devices));
    return 0;
  }
  float numbers[4] = {1, 2, 3, 4}, *copy = 0, last = 8;
  cuda("cudaMalloc", cudaMalloc(&copy, sizeof numbers));
  cuda("cudaMemcpy", cudaMemcpy(copy, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  twice<<<1, 4>>>(copy);
  cuda("the kernel", cudaGetLastError());
#if CUBLAS
  cublasHandle_t handle;
  const float factor = 3;
  require("cublasCreate", cublasCreate(&handle), "see cublasStatus_t");
  require("cublasSscal", cublasSscal(handle, 4, &factor, copy, 1), "see cublasStatus_t");
  last *= factor;
#endif
  cuda("cudaMemcpy", cudaMemcpy(numbers, copy, sizeof numbers, cudaMemcpyDeviceToHost));
  if (numbers[3] == last) return 0;
  std::printf("error: the GPU computed %g, not %g\n", numbers[3], last);
  return 1;
}
