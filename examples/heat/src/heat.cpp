// heat CELLS STEPS: spreads a spike of heat along an insulated rod, and prints each cell.
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 3 || std::atoi(argv[1]) < 1) {
    std::fputs("usage: heat CELLS STEPS\n", stderr);
    return 2;
  }
  const int cells = std::atoi(argv[1]);
  std::vector<double> rod(cells + 2);  // with a mirror cell at each end
  std::vector<double> next(cells + 2);
  rod[cells / 2 + 1] = 1;
  for (int step = std::atoi(argv[2]); step > 0; --step) {
    rod[0] = rod[1];
    rod[cells + 1] = rod[cells];
    for (int at = 1; at <= cells; ++at) next[at] = (rod[at - 1] + 2 * rod[at] + rod[at + 1]) / 4;
    rod.swap(next);
  }
  for (int at = 1; at <= cells; ++at) std::printf("%d,%.12f\n", at, rod[at]);
}
