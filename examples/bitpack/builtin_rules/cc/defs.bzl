"""The names that Bazel's own C++ toolchain loads."""

cc_library = native.cc_library
cc_toolchain = native.cc_toolchain
cc_toolchain_suite = native.cc_toolchain_suite
