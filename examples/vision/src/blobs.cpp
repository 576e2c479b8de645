#include "blobs.h"

#include <algorithm>
#include <utility>

namespace vision {
namespace {

// Measures the blob at a pixel, and erases it from the mask.
Blob flood(Picture& mask, int start_x, int start_y) {
  Blob blob;
  blob.set_left(start_x);
  blob.set_top(start_y);
  std::vector<std::pair<int, int>> pending{{start_x, start_y}};
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    if (x < 0 || y < 0 || x >= mask.width || y >= mask.height) continue;
    if (!std::exchange(mask.pixels[y * mask.width + x], 0)) continue;
    blob.set_left(std::min(blob.left(), x));
    blob.set_right(std::max(blob.right(), x));
    blob.set_bottom(std::max(blob.bottom(), y));
    blob.set_area(blob.area() + 1);
    pending.insert(pending.end(), {{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}});
  }
  return blob;
}

}  // namespace

Picture threshold(Picture picture, std::uint8_t level) {
  for (auto& pixel : picture.pixels) pixel = pixel > level ? 255 : 0;
  return picture;
}

Blobs find_blobs(Picture mask) {
  Blobs blobs;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask.pixels[y * mask.width + x]) *blobs.add_found() = flood(mask, x, y);
    }
  }
  return blobs;
}

}  // namespace vision
