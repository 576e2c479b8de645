"""Parts of small CUDA projects."""

CUDA = {"cuda": "12.4"}
HEAD = "cmake_minimum_required(VERSION 3.24)\nproject(p CXX)\nenable_testing()\n"
KERNEL = "__global__ void twice(float *x) { *x *= 2; }\nint main() { return 0; }\n"
HOST = "int main() { return 0; }\n"
USES_DEVICE = "int main() { void *block; return cudaMalloc(&block, 64) != cudaSuccess; }\n"
