summary: Protocol Buffers for C++, with protoc
# Since 21, a release has one number and its C++ library another.
aliases: {21: 3.21, 22: 4.22, 23: 4.23, 24: 4.24, 25: 4.25, 26: 5.26, 27: 5.27, 28: 5.28, 29: 5.29,
          30: 6.30, 31: 6.31, 32: 6.32, 33: 6.33, 34: 7.34, 35: 7.35, 36: 7.36, 37: 7.37}
traits:
  ">=3.6": {std: 2011}
  ">=4": {std: 2014}
  ">=6": {std: 2017}
providers:
  apt:
    versions:
      debian:11: 3.12.4
      debian:12: 3.21.12
      debian:13: 3.21.12
      ubuntu:18.04: 3.0.0
      ubuntu:20.04: 3.6.1
      ubuntu:22.04: 3.12.4
      ubuntu:24.04: 3.21.12
      ubuntu:26.04: 3.21.12
    packages: {target: [libprotobuf-dev], apt: [protobuf-compiler]}
  conda:
    versions: [3.5, 3.6, 3.7, 3.8, 3.9, 3.10, 3.11, 3.12, 3.13, 3.14, 3.15, 3.16, 3.17, 3.18, 3.19,
               3.20, 3.21, 4.23, 4.24, 4.25, 5.26, 5.27, 5.28, 5.29, 6.31, 6.32, 6.33, 7.34, 7.35]
    packages: [zlib]
    cases:
      - {when: {version: any}, packages: [libprotobuf@pin@]}
      # Alone, `any` is the last release without Abseil. OpenCV and PyTorch each pin their own.
      - {when: {version: none, opencv: none, pytorch: none}, packages: [libprotobuf=3.21]}
      - {when: {version: none, opencv: any}, packages: [libprotobuf]}
      - {when: {version: none, pytorch: any}, packages: [libprotobuf]}
check: |
  echo 'syntax = "proto3"; message Probe { int32 number = 1; }' >probe.proto
  protoc --cpp_out=. probe.proto
  cat >main.cpp <<'END'
  #include <cstdio>
  #include "probe.pb.h"
  int main() {
    const int version = GOOGLE_PROTOBUF_VERSION;
    std::printf("%d.%d.%d", version / 1000000, version / 1000 % 1000, version % 1000);
    Probe sent, received;
    sent.set_number(7);
    return !received.ParseFromString(sent.SerializeAsString()) || received.number() != 7;
  }
  #include "probe.pb.cc"
  END
  ccache c++ -std=c++17 -c main.cpp $(pkg-config --cflags protobuf) -pthread
  c++ main.o -o main $(pkg-config --libs protobuf) -pthread
  ./main >version
  expect_version "$(cat version)"
