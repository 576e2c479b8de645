#include "blobs.h"

#include <string>

#include "check.h"

using vision::find_blobs;

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "separate") {
    const auto blobs = find_blobs(vision::threshold({4, 2, {9, 9, 1, 0, 0, 9, 0, 9}}, 5));
    CHECK(blobs.found_size() == 2);
    CHECK(blobs.found(0).area() == 3 && blobs.found(0).right() == 1);
    CHECK(blobs.found(1).left() == 3 && blobs.found(1).top() == 1);
  } else if (name == "diagonal") {
    CHECK(find_blobs({2, 2, {1, 0, 0, 1}}).found_size() == 2);
  } else if (name == "empty") {
    CHECK(find_blobs({}).found_size() == 0);
  } else {
    CHECK(name == "round_trip");
    const auto sent = find_blobs(vision::threshold(noise(64, 48), 160));
    vision::Blobs received;
    CHECK(received.ParseFromString(sent.SerializeAsString()));
    CHECK(received.found_size() > 100 && received.DebugString() == sent.DebugString());
  }
}
