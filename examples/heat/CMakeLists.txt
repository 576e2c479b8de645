cmake_minimum_required(VERSION 3.10)
project(heat CXX)
add_executable(heat src/heat.cpp)
