// Reads pairs of numbers, and prints the dot product of their signs.
#include <cstdint>
#include <iostream>
#include <vector>

#if defined(__x86_64__) && (!defined(__POPCNT__) || defined(__AVX__))
#error "build for x86-64-v2, which has POPCNT and lacks AVX"
#endif

int main() {
  std::vector<std::uint64_t> a, b;
  long count = 0;
  for (double x, y; std::cin >> x >> y; ++count) {
    a.resize(count / 64 + 1);
    b.resize(count / 64 + 1);
    a.back() |= std::uint64_t{x < 0} << count % 64;
    b.back() |= std::uint64_t{y < 0} << count % 64;
  }
  long differing = 0;
  for (std::size_t i = 0; i < a.size(); ++i) differing += __builtin_popcountll(a[i] ^ b[i]);
  std::cout << count - 2 * differing << '\n';
}
