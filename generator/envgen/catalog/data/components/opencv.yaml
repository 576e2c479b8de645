summary: OpenCV for C++
traits:
  ">=4": {std: 2011}
  ">=5": {std: 2017}
providers:
  apt:
    versions:
      debian:11: 4.5.1
      debian:12: 4.6.0
      debian:13: 4.10.0
      ubuntu:18.04: 3.2.0
      ubuntu:20.04: 4.2.0
      ubuntu:22.04: 4.5.4
      ubuntu:24.04: 4.6.0
      ubuntu:26.04: 4.10.0
    packages: [libopencv-dev]
  conda:
    versions: [3.4, 4.1, 4.2, 4.3, 4.4, 4.5, 4.6, 4.7, 4.8, 4.9, 4.10, 4.11, 4.12, 4.13, 5.0]
    cases:
      - {when: {version: any}, packages: [libopencv@pin@]}
      - {when: {version: none}, packages: [libopencv=4]}
check: |
  cat >main.cpp <<'END'
  #include <cstdio>
  #include <opencv2/imgproc.hpp>
  int main() {
    cv::Mat small(2, 2, CV_8U, cv::Scalar(7)), large;
    cv::resize(small, large, cv::Size(4, 4));
    std::printf("%d.%d.%d", CV_VERSION_MAJOR, CV_VERSION_MINOR, CV_VERSION_REVISION);
    return large.at<unsigned char>(3, 3) != 7;
  }
  END
  cat >CMakeLists.txt <<'END'
  cmake_minimum_required(VERSION 3.5...3.31)
  project(check CXX)
  find_package(OpenCV REQUIRED core imgproc)
  add_executable(main main.cpp)
  target_link_libraries(main ${OpenCV_LIBS})
  END
  cmake -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache .
  cmake --build .
  ./main >version
  expect_version "$(cat version)"
