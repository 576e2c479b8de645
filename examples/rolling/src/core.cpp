#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <deque>
#include <stdexcept>
#include <vector>

namespace {

std::vector<double> maximum(const std::vector<double>& values, size_t window) {
  if (window == 0) throw std::invalid_argument("the window must hold at least one value");
  std::vector<double> maxima;
  std::deque<size_t> falling;  // the places whose values may yet be a window's greatest
  for (size_t at = 0; at < values.size(); ++at) {
    while (!falling.empty() && values[falling.back()] <= values[at]) falling.pop_back();
    falling.push_back(at);
    if (falling.front() + window <= at) falling.pop_front();
    if (at + 1 >= window) maxima.push_back(values[falling.front()]);
  }
  return maxima;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.def("maximum", maximum, pybind11::arg("values"), pybind11::arg("window"),
             "The greatest value of each window, in linear time.");
}
