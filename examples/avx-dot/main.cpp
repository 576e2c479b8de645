// Reads two vectors in protobuf's text format, and prints their dot product.
#include <google/protobuf/text_format.h>

#include <iostream>
#include <numeric>

#include "vectors.pb.h"

extern "C" float dot_avx(const float *a, const float *b, std::size_t count);

int main(int argc, char **argv) {
  Vectors vectors;
  if (argc != 2 || !google::protobuf::TextFormat::ParseFromString(argv[1], &vectors) ||
      vectors.a_size() != vectors.b_size()) {
    std::cerr << "usage: dot 'a: [1, 2] b: [3, 4]'\n";
    return 1;
  }
  const float *a = vectors.a().data(), *b = vectors.b().data();
  const std::size_t count = vectors.a_size();
  const std::size_t wide = __builtin_cpu_supports("avx") ? count - count % 8 : 0;
  const float head = wide ? dot_avx(a, b, wide) : 0;
  std::cout << std::inner_product(a + wide, a + count, b + wide, head) << '\n';
}
