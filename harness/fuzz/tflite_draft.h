#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tflite/file.h"
#include "harness/record/random.h"
#include "harness/run/scope.h"
#include "harness/suites/case.h"
#include "harness/verdict/options.h"

namespace assay::harness::fuzz {

/// How an operator's output is quantized, if the draft is.
struct OutputScale {
  /// What the kernel demands. If empty, it is drawn to suit the values, give or take.
  tflite::Quantization fixed;
  /// Whether the kernel multiplies its inputs, which makes its own steps finer than theirs.
  bool is_product = false;
};

/// A random .tflite in the making, whose activations have one dtype. Tensors go by their index.
///
/// Each operator runs on the reference in float32 as it is added. That gives its output's shape,
/// and the range to quantize it for.
class TfLiteDraft {
 public:
  TfLiteDraft(Random& random, DType dtype, Scope scope = {})
      : random(random), dtype_(dtype), scope_(std::move(scope)) {}

  DType dtype() const { return dtype_; }
  bool is_quantized() const { return dtype_ != DType::kFloat32; }
  Shape shape(int tensor) const { return subgraph_.tensors[tensor].shape; }
  tflite::Quantization quantization(int tensor) const {
    return subgraph_.tensors[tensor].quantization;
  }
  /// A fixed output range from `low` to 1, as kernels demand it.
  tflite::Quantization unit_range(double low) const;

  /// An activation with random values: an input of the model, or else a constant. Unless it is
  /// given, its quantization is random too.
  int input(const Shape& shape, const tflite::Quantization& given = {});
  int constant(const Shape& shape, const tflite::Quantization& given = {});
  /// An earlier activation of that shape, or else a new one.
  int operand(const Shape& wanted);
  /// They may have a scale for each index of `channel_axis`.
  int weights(const Shape& shape, int channel_axis);
  int bias(int input, int weights, std::int64_t channels);
  int integers(const Shape& shape, const Shape& values);

  /// Gives the output. Throws, and adds no operator, if it is not valid, is too large or is out of
  /// scope.
  int add(std::string op, const std::vector<int>& inputs, Attributes options = {},
          const OutputScale& scale = {});

  void fetch(int tensor);
  /// The operators that the fetches need. A quantized model may get float inputs and outputs.
  Case finish(const JudgeOptions& options) &&;

  Random& random;

 private:
  /// `stored` has the tensor's own dtype.
  int add_tensor(std::string_view label, Tensor stored, tflite::Quantization quantization = {});
  int add_activation(std::string_view label, const Shape& shape, tflite::Quantization given);
  int as_constant(int tensor);
  /// Appends a QUANTIZE or a DEQUANTIZE that writes `to`.
  void add_conversion(int from, int to);

  tflite::Quantization draw_quantization(double low, double high, double least_scale);
  tflite::Quantization output_quantization(const Tensor& reals, const std::vector<int>& inputs,
                                           const OutputScale& scale);
  Tensor reals_of(int tensor) const;
  Tensor run_in_float32(tflite::Operator op) const;
  void check_in_scope(const tflite::Operator& op) const;
  void drop_unneeded_operators();
  void add_float_ends();

  DType dtype_;
  Scope scope_;
  tflite::Subgraph subgraph_;
  /// By tensor. Those of results may be a step from the reference's.
  std::vector<Tensor> values_;
  std::vector<int> activations_;
};

/// Adds after `x` one of the builtins that both quantized and float models are made of. Throws if
/// the one that it drew does not fit.
int add_tflite_layer(TfLiteDraft& draft, int x);

}  // namespace assay::harness::fuzz
