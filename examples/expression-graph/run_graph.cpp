// Reads an ONNX model of square matrices from standard input, and prints its result.
#include <cblas.h>

#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "onnx-ml.pb.h"

using Matrix = std::vector<float>;

Matrix evaluate(const std::string &operation, const Matrix &a, Matrix b) {
  if (operation == "Add") {
    cblas_saxpy(a.size(), 1, a.data(), 1, b.data(), 1);
    return b;
  }
  const int n = std::lround(std::sqrt(a.size()));
  Matrix c(a.size());
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0,
              c.data(), n);
  return c;
}

int main() {
  onnx::ModelProto model;
  if (!model.ParseFromIstream(&std::cin) || model.graph().output_size() != 1) {
    std::cerr << "expected an ONNX model with one output\n";
    return 1;
  }
  std::map<std::string, Matrix> values;
  for (const auto &tensor : model.graph().initializer()) {
    Matrix &matrix = values[tensor.name()];
    matrix.resize(tensor.raw_data().size() / sizeof(float));
    std::memcpy(matrix.data(), tensor.raw_data().data(), matrix.size() * sizeof(float));
  }
  for (const auto &node : model.graph().node()) {
    values[node.output(0)] =
        evaluate(node.op_type(), values.at(node.input(0)), values.at(node.input(1)));
  }
  for (float number : values.at(model.graph().output(0).name())) std::cout << number << '\n';
}
