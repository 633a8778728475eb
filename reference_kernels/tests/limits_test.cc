// Operands that ask for too much time or memory, or whose sizes are at the edge of int64.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "graph/limits.h"
#include "graph/tests/matchers.h"
#include "reference_kernels/evaluate.h"

namespace assay::reference {
namespace {

using IntList = std::vector<std::int64_t>;

Tensor int32_vector(const std::vector<std::int32_t>& values) {
  return Tensor::of<std::int32_t>({std::ssize(values)}, values);
}

Tensor float_zeros(const Shape& shape) { return {DType::kFloat32, shape}; }

struct OneOp {
  std::vector<Value> run(RunState state = {}) const {
    std::vector<DType> dtypes;
    for (const Value& input : inputs) {
      const auto* tensor = std::get_if<Tensor>(&input);
      dtypes.push_back(tensor ? tensor->dtype() : handle_dtype());
    }
    return evaluate(bind_node({"y", op, {}, {}, attributes}, dtypes), inputs, state);
  }

  DType handle_dtype() const {
    return op.starts_with("TensorArray") ? DType::kResource : DType::kVariant;
  }

  std::string op;
  std::vector<Value> inputs;
  Attributes attributes;
};

TEST(Deadline, StopsAnOpThatIsSlowerThanCopyingItsOperands) {
  const IntList ones = {1, 1, 1, 1};
  const std::string same = "SAME";
  const Tensor square = float_zeros({1, 32, 32, 1});
  const Shape many_axes = Shape::filled(200, 1).with(0, 1000);
  const OneOp ops[] = {
      {"MatMul", {float_zeros({64, 64}), float_zeros({64, 64})}},
      {"FFT", {Tensor(DType::kComplex64, {997})}},
      {"MaxPool",
       {square},
       {{"ksize", IntList{1, 32, 32, 1}}, {"strides", ones}, {"padding", same}}},
      // Every tap lies over padding.
      {"Conv2DBackpropInput",
       {int32_vector({1, 32, 32, 1}), square.reshaped({32, 32, 1, 1}), square},
       {{"strides", ones}, {"dilations", IntList{1, 1000, 1000, 1}}, {"padding", same}}},
      {"TopKV2", {float_zeros({10'000}), Tensor::scalar(10'000)}},
      {"Where", {float_zeros(many_axes)}},
      {"Roll", {float_zeros(many_axes), Tensor::scalar(1), Tensor::scalar(0)}},
      {"Softmax", {float_zeros({20'000})}},
  };
  for (const OneOp& op : ops) {
    // None has enough operands for their size alone to make it look at the clock.
    EXPECT_ERROR(op.run({.deadline = Deadline::min()}), "timeout") << op.op;
  }
}

}  // namespace
}  // namespace assay::reference
