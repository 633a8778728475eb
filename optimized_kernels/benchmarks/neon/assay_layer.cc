// Usage: assay_layer pointwise|depthwise RUNS
// Runs a layer of scripts/neon-proxies, with its bias and ReLU6, on the optimized runtime.

#include <algorithm>
#include <string>

#include "optimized_kernels/runtime.h"

namespace {

using assay::DType;
using assay::Tensor;

Tensor zeros(const assay::Shape& shape) {
  Tensor tensor(DType::kFloat32, shape);
  std::fill_n(tensor.data<float>().begin(), tensor.size(), 0.0f);
  return tensor;
}

assay::Node constant(const std::string& name, const assay::Shape& shape) {
  return {name, "Const", {}, {}, {{"dtype", DType::kFloat32}, {"value", zeros(shape)}}};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool depthwise = std::string(argv[1]) == "depthwise";
  const assay::Attributes window = {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}},
                                    {"padding", std::string("SAME")}};
  const assay::Graph graph = {
      .nodes = {{"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}},
                depthwise ? constant("w", {3, 3, 128, 1}) : constant("w", {1, 1, 64, 128}),
                constant("b", {128}),
                {"sum", depthwise ? "DepthwiseConv2dNative" : "Conv2D", {{"x"}, {"w"}}, {}, window},
                {"biased", "BiasAdd", {{"sum"}, {"b"}}},
                {"y", "Relu6", {{"biased"}}}}};
  const Tensor inputs[] = {zeros({1, 56, 56, depthwise ? 128 : 64})};
  assay::optimized::Runtime runtime(graph, {{"x"}}, {{"y"}});
  for (int run = std::stoi(argv[2]); run > 0; --run) runtime.run(inputs);
  return runtime.fallback_nodes() == 0 ? 0 : 1;
}
