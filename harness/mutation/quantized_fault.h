#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "formats/tflite/builtin_node.h"
#include "harness/verdict/judge.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::mutation {

/// One evaluation of a quantized builtin, in the hands of a fault. The fault may alter its inputs,
/// and what the rows of its body see and give.
class Kernel {
 public:
  using Edit = std::function<Tensor(const Tensor&)>;

  Kernel(const reference::BoundGraph::Statement& builtin, std::vector<reference::Value> inputs)
      : builtin_(builtin), inputs_(std::move(inputs)) {}

  const Node& node() const { return builtin_.bound.node; }
  /// The positions of the operator's activations and of its bias.
  int data() const { return node().op == "TRANSPOSE_CONV" ? 2 : 0; }
  int bias() const { return node().op == "TRANSPOSE_CONV" ? 3 : 2; }
  tflite::Quantization quantization(int position) const {
    return tflite::input_quantization(node(), position);
  }
  double output_scale() const { return tflite::output_quantization(node()).scales.at(0); }

  const Tensor& input(int position) const {
    return reference::as_tensor(inputs_.at(tflite::input_index(node(), position)));
  }
  /// Does nothing if the input is absent.
  void edit_input(int position, const Edit& edit);

  std::vector<reference::Value> run(reference::RunState& state) &&;

  /// Each is applied if it is set. All but the last work on real numbers.
  Edit on_dequantized_data;
  Edit before_rounding;
  /// Takes the place of the product, which it is given, of the data and the weights.
  std::function<Tensor(const Edit& product, const Tensor& data, const Tensor& weights)> multiply;
  Edit on_output;

 private:
  const reference::BoundGraph::Statement& builtin_;
  std::vector<reference::Value> inputs_;
};

/// The reference as a backend, with a fault injected into each builtin that it `strikes`.
harness::JobRunner faulty_backend(
    const Graph& graph, const std::function<bool(const reference::BoundGraph::Statement&)>& strikes,
    const std::function<void(Kernel&)>& inject);

/// A mistake that a real integer kernel could make.
struct QuantizedFault {
  std::string_view name;
  /// Builtins, separated by spaces. The fault goes into one at a time, and must be caught in each.
  std::string_view ops;
  void (*inject)(Kernel&);
  /// It strikes hybrid builtins, and not those that give integers.
  bool is_hybrid = false;
};

std::span<const QuantizedFault> quantized_faults();

}  // namespace assay::mutation
