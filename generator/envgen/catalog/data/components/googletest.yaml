summary: GoogleTest and GoogleMock
traits:
  ">=1.10": {std: 2011}
  ">=1.13": {std: 2014}
  ">=1.17": {std: 2017}
providers:
  apt:
    versions:
      debian:11: 1.10
      debian:12: 1.12
      debian:13: 1.16
      ubuntu:20.04: 1.10
      ubuntu:22.04: 1.11
      ubuntu:24.04: 1.14
      ubuntu:26.04: 1.17
    packages: [libgmock-dev, libgtest-dev]
  conda:
    versions: [1.10, 1.11, 1.12, 1.14, 1.15, 1.16, 1.17]
    default: 1.16
    packages: [gtest@pin@, gmock@pin@]
rules:
  googletest-std:
    when: {std.year: "<@googletest.std@", googletest: any}
    reason: >-
      GoogleTest @googletest@ needs the C++ standard of @googletest.std@ or a later one, not C++@std@
    source: GoogleTest's release notes
check: |
  printf '#include <gtest/gtest.h>\nTEST(Check, Adds) { EXPECT_EQ(1 + 1, 2); }\n' >main.cpp
  c++ -std=c++17 main.cpp -o main $(pkg-config --cflags --libs gtest_main)
  ./main
  expect_version "$(pkg-config --modversion gtest)"
