#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cmath>

#include "backends.h"

static Vector on_cpu(Vector a, const Vector &b) {
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] = std::fmax(a[i], b[i]) + std::log1p(std::exp(-std::fabs(a[i] - b[i])));
  return a;
}

PYBIND11_MODULE(logsumexp, module) {
  const auto define = [&](const char *name, Vector (*backend)(Vector, const Vector &)) {
    module.def(name, [backend](const Vector &a, const Vector &b) {
      if (a.size() != b.size()) throw std::invalid_argument("the lengths differ");
      return a.empty() ? a : backend(a, b);
    });
  };
  pybind11::register_exception<NoDevice>(module, "NoDevice");
  define("on_cpu", on_cpu);
  define("on_cuda", on_cuda);
#ifdef WITH_OPENCL
  define("on_opencl", on_opencl);
#endif
}
