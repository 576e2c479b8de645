cmake_minimum_required(VERSION 3.18)
project(expression_graph CXX)

find_package(BLAS REQUIRED)
find_package(Protobuf REQUIRED)
find_package(CUDAToolkit QUIET)

# The onnx package carries the schema of its own format.
execute_process(
  COMMAND python -c "import onnx; print(onnx.__path__[0], end='')"
  OUTPUT_VARIABLE onnx_folder)
protobuf_generate_cpp(onnx_sources onnx_headers "${onnx_folder}/onnx-ml.proto")

add_executable(run_graph run_graph.cpp ${onnx_sources})
target_include_directories(run_graph PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(run_graph protobuf::libprotobuf BLAS::BLAS)

if(CUDAToolkit_FOUND)
  add_library(gpu_product SHARED gpu_product.cpp)
  target_link_libraries(gpu_product CUDA::cublas CUDA::cudart)
endif()

enable_testing()
add_test(NAME graphs COMMAND python -m pytest "${PROJECT_SOURCE_DIR}")
set_tests_properties(graphs PROPERTIES ENVIRONMENT RUN_GRAPH=$<TARGET_FILE:run_graph>)
