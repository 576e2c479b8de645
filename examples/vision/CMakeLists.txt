cmake_minimum_required(VERSION 3.18)
project(vision CXX)
enable_testing()

find_package(protobuf CONFIG QUIET) # releases with Abseil need their own package file
if(NOT protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
add_custom_command(
  OUTPUT blobs.pb.cc blobs.pb.h
  COMMAND protobuf::protoc --cpp_out=. -I${PROJECT_SOURCE_DIR}/proto blobs.proto
  DEPENDS proto/blobs.proto)

add_library(vision src/blobs.cpp blobs.pb.cc)
target_compile_features(vision PUBLIC cxx_std_17)
target_include_directories(vision PUBLIC src ${PROJECT_BINARY_DIR})
target_link_libraries(vision PUBLIC protobuf::libprotobuf)

add_executable(blobs_test tests/blobs_test.cpp)
target_link_libraries(blobs_test vision)
foreach(name separate diagonal empty round_trip)
  add_test(NAME blobs.${name} COMMAND blobs_test ${name})
endforeach()

find_package(OpenCV QUIET COMPONENTS core imgproc)
if(OpenCV_FOUND)
  add_executable(opencv_test tests/opencv_test.cpp)
  target_link_libraries(opencv_test vision ${OpenCV_LIBS})
  add_test(NAME opencv.agrees COMMAND opencv_test)
endif()

find_program(NVCC nvcc)
if(NVCC)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_library(vision_cuda src/threshold.cu)
  target_include_directories(vision_cuda PUBLIC src)
  target_link_libraries(vision_cuda PUBLIC CUDA::cuda_driver)

  add_executable(cuda_test tests/cuda_test.cpp)
  target_link_libraries(cuda_test vision vision_cuda)
  foreach(name driver kernel)
    add_test(NAME cuda.${name} COMMAND cuda_test ${name})
    # With `driver: host` and no GPU, the program cannot even be loaded.
    set_tests_properties(cuda.${name} PROPERTIES
      SKIP_REGULAR_EXPRESSION "no GPU;libcuda.so.1: cannot open")
  endforeach()
endif()
