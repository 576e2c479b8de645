summary: OpenCL's headers and loader, with PoCL to run kernels on the CPU
# A C library with an LLVM of its own, so the distribution's serves every compiler.
kind: tool
axis: opencl
providers:
  apt:
    versions:
      debian:11: 1.6
      debian:12: 3.1
      debian:13: 6.0
      ubuntu:18.04: 1.1
      ubuntu:20.04: 1.4
      ubuntu:22.04: 1.8
      ubuntu:24.04: 5.0
    packages: [ocl-icd-opencl-dev, opencl-clhpp-headers, opencl-headers, pocl-opencl-icd]
cases:
  - when: {conda: true}
    env: {OCL_ICD_VENDORS: /etc/OpenCL/vendors}
check: |
  cat >main.c <<'END'
  #define CL_TARGET_OPENCL_VERSION 120
  #include <CL/cl.h>
  #include <stdio.h>
  int main(void) {
    cl_platform_id platforms[8];
    cl_device_id device;
    cl_uint count = 0;
    char version[256];
    clGetPlatformIDs(8, platforms, &count);
    while (count--) {
      if (clGetDeviceIDs(platforms[count], CL_DEVICE_TYPE_CPU, 1, &device, NULL)) continue;
      clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
      return puts(version) < 0;
    }
    return 1;
  }
  END
  cc main.c -o main -lOpenCL
  POCL_CACHE_DIR=$PWD ./main >version
  expect_version "$(grep -oE '^[0-9.]+' version)"
