#include <cuda.h>

#include <string>

#include "check.h"

int main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "driver") {
    // The stub must load and answer too, though only to say that it is no driver.
    const bool started = cuInit(0) == CUDA_SUCCESS;
    CHECK(started == (vision::gpu_count() > 0));
    return 0;
  }
  if (vision::gpu_count() == 0) {
    std::puts("no GPU");
    return 1;
  }
  const auto picture = noise(640, 480);
  CHECK(vision::threshold_on_gpu(picture, 160).pixels == vision::threshold(picture, 160).pixels);
}
