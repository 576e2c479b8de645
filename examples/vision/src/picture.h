#pragma once

#include <cstdint>
#include <vector>

namespace vision {

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;  // row by row
};

// 255 where a pixel is brighter than `level`, and 0 elsewhere.
Picture threshold(Picture picture, std::uint8_t level);

// These two are in the library vision_cuda.
int gpu_count();
Picture threshold_on_gpu(Picture picture, std::uint8_t level);

}  // namespace vision
