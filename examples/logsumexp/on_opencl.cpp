#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "backends.h"

static const char *const source = R"(
kernel void add(global float *a, global const float *b) {
  const size_t i = get_global_id(0);
  a[i] = fmax(a[i], b[i]) + log1p(exp(-fabs(a[i] - b[i])));
})";

Vector on_opencl(Vector a, const Vector &b) {
  const cl::Buffer first(a.begin(), a.end(), false), second(b.begin(), b.end(), true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer> add(cl::Program(std::string(source), true), "add");
  add(cl::EnqueueArgs(cl::NDRange(a.size())), first, second);
  cl::copy(first, a.begin(), a.end());
  return a;
}
