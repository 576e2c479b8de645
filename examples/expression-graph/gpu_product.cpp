#include <cublas_v2.h>

// c = a b, for square matrices in rows that lie on the GPU. cuBLAS reads them in columns.
bool gpu_product(cublasHandle_t handle, int n, const float *a, const float *b, float *c) {
  const float one = 1, zero = 0;
  return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n) ==
         CUBLAS_STATUS_SUCCESS;
}
