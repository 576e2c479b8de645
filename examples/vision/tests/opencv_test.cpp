#include <opencv2/imgproc.hpp>

#include "blobs.h"
#include "check.h"

int main() {
  auto picture = noise(64, 48);
  const auto blobs = vision::find_blobs(vision::threshold(picture, 160));
  cv::Mat mask, labels;
  cv::threshold(cv::Mat(48, 64, CV_8U, picture.pixels.data()), mask, 160, 255, cv::THRESH_BINARY);
  CHECK(cv::connectedComponents(mask, labels, 4) == blobs.found_size() + 1);  // and the background
}
