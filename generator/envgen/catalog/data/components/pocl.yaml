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
comment: Khronos retired CL/cl.hpp, and left switches in its successor for the old interface.
files:
  /usr/local/include/CL/cl.hpp: |
    #pragma GCC system_header
    #if __has_include_next(<CL/cl.hpp>)
    #include_next <CL/cl.hpp>
    #else
    #ifndef CL_HPP_TARGET_OPENCL_VERSION
    #if defined(CL_TARGET_OPENCL_VERSION) && CL_TARGET_OPENCL_VERSION < 120
    #define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
    #else
    #define CL_HPP_TARGET_OPENCL_VERSION 120
    #endif
    #endif
    #ifndef CL_HPP_MINIMUM_OPENCL_VERSION
    #define CL_HPP_MINIMUM_OPENCL_VERSION 100
    #endif
    #if defined(__CL_ENABLE_EXCEPTIONS) && !defined(CL_HPP_ENABLE_EXCEPTIONS)
    #define CL_HPP_ENABLE_EXCEPTIONS
    #endif
    #define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
    #define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
    #include <CL/opencl.hpp>
    #endif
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
  cat >bindings.cpp <<'END'
  #define __CL_ENABLE_EXCEPTIONS
  #include <CL/cl.hpp>
  int main() {
    const std::string text = "kernel void nothing() {}";
    cl::Program::Sources sources(1, std::make_pair(text.data(), text.size()));
    cl::size_t<3> origin;
    try {
      cl::Program program(cl::Context(CL_DEVICE_TYPE_CPU), sources);
      return origin[0] || program.getInfo<CL_PROGRAM_SOURCE>().find(text) != 0;
    } catch (const cl::Error &) {
      return 1;
    }
  }
  END
  c++ bindings.cpp -o bindings -lOpenCL
  POCL_CACHE_DIR=$PWD ./bindings
