#include <cstdio>
#include <cuda.h>
int main() { std::printf("cuInit gave %d\n", (int)cuInit(0)); }
