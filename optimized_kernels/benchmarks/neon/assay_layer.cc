// Usage: assay_layer float32|int8 pointwise|depthwise RUNS
// Runs a layer of scripts/neon-proxies, with its bias and ReLU6, on the optimized runtime.

#include <string>

#include "optimized_kernels/runtime.h"

namespace assay {
namespace {

class LayerGraph {
 public:
  explicit LayerGraph(bool is_quantized) : is_quantized_(is_quantized) {}

  std::string add(std::string op, const std::vector<std::string>& inputs,
                  Attributes attributes = {}) {
    Node node{std::to_string(graph.nodes.size()), std::move(op), {}, {}, std::move(attributes)};
    for (const std::string& input : inputs) node.inputs.push_back({input});
    return graph.nodes.emplace_back(std::move(node)).name;
  }
  std::string constant(const Tensor& value) {
    return add("Const", {}, {{"dtype", value.dtype()}, {"value", value}});
  }
  std::string integers(const Shape& values) {
    return constant(Tensor::of<std::int64_t>({values.rank()}, values));
  }

  DType stored(DType integers = DType::kInt8) const {
    return is_quantized_ ? integers : DType::kFloat32;
  }
  std::string real(const std::string& x) {
    return is_quantized_ ? add("lite.Dequantize", {x}, unit_grid()) : x;
  }
  std::string rounded(const std::string& x) {
    Attributes attributes = unit_grid();
    attributes.set("dtype", DType::kInt8);
    return is_quantized_ ? add("lite.Quantize", {x}, attributes) : x;
  }

  Graph graph;

 private:
  static Attributes unit_grid() {
    return {{"scale", std::vector{1.0F}}, {"zero_point", std::vector<std::int64_t>{0}}};
  }

  bool is_quantized_;
};

bool run_layer(bool is_quantized, bool is_depthwise, int runs) {
  LayerGraph g(is_quantized);
  const std::string x = g.add("Placeholder", {}, {{"dtype", g.stored()}});
  const std::string w = g.real(
      g.constant(Tensor(g.stored(), is_depthwise ? Shape{1, 3, 3, 128} : Shape{128, 1, 1, 64})));
  const std::string filter = is_depthwise ? g.add("Reshape", {w, g.integers({3, 3, 128, 1})})
                                          : g.add("Transpose", {w, g.integers({1, 2, 3, 0})});
  const std::string sums =
      g.add(is_depthwise ? "DepthwiseConv2dNative" : "Conv2D", {g.real(x), filter},
            {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}}, {"padding", std::string("SAME")}});
  const std::string bias = g.real(g.constant(Tensor(g.stored(DType::kInt32), {128})));
  const std::string y = g.rounded(g.add("Relu6", {g.add("BiasAdd", {sums, bias})}));

  const Tensor inputs[] = {Tensor(g.stored(), {1, 56, 56, is_depthwise ? 128 : 64})};
  optimized::Runtime runtime(g.graph, {{x}}, {{y}});
  for (int run = 0; run < runs; ++run) runtime.run(inputs);
  return runtime.fallback_nodes() == 0;
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return assay::run_layer(arguments[0] == "int8", arguments[1] == "depthwise",
                          std::stoi(arguments[2]))
             ? 0
             : 1;
}
