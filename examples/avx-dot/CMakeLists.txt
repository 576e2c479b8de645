cmake_minimum_required(VERSION 3.18)
project(avx_dot CXX ASM)

find_package(Protobuf REQUIRED)
find_package(Python REQUIRED)

protobuf_generate_cpp(sources headers vectors.proto)
add_executable(dot main.cpp dot_avx.S ${sources})
target_include_directories(dot PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(dot protobuf::libprotobuf)

enable_testing()
add_test(NAME lengths COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/check_lengths.py" $<TARGET_FILE:dot>)
