#pragma once

#include <cstdio>
#include <cstdlib>
#include <random>

#include "picture.h"

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      std::printf("%s:%d: check failed: %s\n", __FILE__, __LINE__, #condition); \
      std::exit(1);                                                           \
    }                                                                         \
  } while (false)

inline vision::Picture noise(int width, int height) {
  vision::Picture picture{width, height, std::vector<std::uint8_t>(width * height)};
  std::mt19937 random(1);
  for (auto& pixel : picture.pixels) pixel = random() % 256;
  return picture;
}
