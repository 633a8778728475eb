#include "reference_kernels/table/call.h"

#include <algorithm>

#include "base/limits.h"
#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/numerics/poles.h"
#include "reference_kernels/numerics/rounding.h"
#include "reference_kernels/table/size_checks.h"

namespace assay::reference {
namespace {

void store_as(DType dtype, Tensor& tensor) {
  if (tensor.dtype() != dtype) tensor = convert(tensor, dtype);
}

}  // namespace

const Shape& Operands::shape_of_rank(int input, int rank) const {
  require(shape(input).rank() == rank, "input {} must have rank {}, but has shape {}", input, rank,
          shape(input));
  return shape(input);
}

const Tensor& Operands::single(int input) const {
  require(shape(input).element_count() == 1, "input {} must be a scalar, but has shape {}", input,
          shape(input));
  return this->input(input);
}

std::int64_t Operands::integer(int input) const {
  return to_vector<std::int64_t>(single(input))[0];
}

double Operands::real(int input) const { return to_vector<double>(single(input))[0]; }

Shape Operands::integers(int input) const {
  require(shape(input).rank() <= 1, "input {} must be a vector, but has shape {}", input,
          shape(input));
  return Shape(to_vector<std::int64_t>(this->input(input)));
}

Shapes Operands::apply_shape_rule() const {
  const auto infer = node_.op->row.infer;
  Shapes shapes = infer != nullptr ? infer(*this) : Shapes();
  shapes.resize(output_count());
  for (const std::optional<Shape>& shape : shapes) {
    if (!shape) continue;
    require(shape->rank() <= kMaxRank, "rank {} is above the limit of {}", shape->rank(), kMaxRank);
    shape->element_count();  // Throws for a negative size, or an overflow.
  }
  return shapes;
}

Call::Call(const BoundNode& node, std::vector<Value> inputs, RunState& run, const void* owner)
    : Operands(node),
      inputs_(std::move(inputs)),
      outputs_(output_count()),
      run_(run),
      owner_(owner) {
  for (int i = 0; i < input_count(); ++i) {
    if (auto* tensor = std::get_if<Tensor>(&inputs_.at(i))) {
      run.count_work(tensor->size());
      store_as(storage(dtype(i)), *tensor);
    }
  }
}

DType Call::storage(DType dtype) const {
  return node().rounding() == kNative ? dtype : arithmetic().storage(dtype);
}

const Shape& Call::output_shape(int output) const {
  require(shapes_.at(output).has_value(), "the shape of output {} is not known", output);
  return *shapes_[output];
}

Tensor& Call::output(int output) {
  auto* allocated = std::get_if<Tensor>(&outputs_.at(output));
  return allocated ? *allocated : allocate(output, output_shape(output));
}

Tensor& Call::allocate(int output, Shape shape) {
  return outputs_.at(output).emplace<Tensor>(storage(output_dtype(output)), std::move(shape));
}

void Call::set_output(int output, Value result) {
  if (auto* tensor = std::get_if<Tensor>(&result)) {
    store_as(storage(output_dtype(output)), *tensor);
    if (shapes_.at(output) && tensor->shape() != *shapes_[output]) {
      *tensor = tensor->reshaped(*shapes_[output]);
    }
  }
  outputs_.at(output) = std::move(result);
}

void Call::move(Tensor& result, const Arithmetic::Amount& amount) {
  if (arithmetic().is_perturbed() && node().rounding() != kNative) {
    arithmetic().settle(result, output_dtype(0), amount);
  }
}

// Before eval, which may then size its scratch space and its loops by the outputs.
void Call::check_output_sizes() const {
  std::int64_t most_elements = 0;
  for (int i = 0; i < output_count(); ++i) {
    if (!shapes_[i] || !kStorable.has(output_dtype(i))) continue;
    checked_byte_size(storage(output_dtype(i)), *shapes_[i]);
    most_elements = std::max(most_elements, shapes_[i]->element_count());
  }
  for (const Value& input : inputs_) {
    if (const auto* tensor = std::get_if<Tensor>(&input)) {
      check_string_copies(*tensor, most_elements);
    }
  }
}

std::vector<Value> Call::evaluate() && {
  const Rounding rounding = node().rounding();
  shapes_ = apply_shape_rule();
  check_output_sizes();

  for (int i = 0; i < input_count(); ++i) {
    if (moves_input(rounding, i)) inputs_[i] = arithmetic().jitter(input(i), dtype(i));
    if (i < 2 && node().reads_computed[i] &&
        node().has(i == 0 ? kShowsZeroSign0 : kShowsZeroSign1)) {
      inputs_[i] = approach_pole(*this, i);
    }
    if (arithmetic().defers_overflow() && kInexact.has(dtype(i)) && output_count() > 0 &&
        output_dtype(0) == DType::kBool) {
      inputs_[i] = arithmetic().overflowed(input(i), dtype(i));
    }
  }
  node().op->row.eval(*this);

  for (int i = 0; i < output_count(); ++i) {
    if (std::holds_alternative<Dead>(outputs_[i])) output(i);
    if (auto* result = std::get_if<Tensor>(&outputs_[i])) apply_rounding(*this, i, *result);
  }
  return std::move(outputs_);
}

Shapes same_shape(const Operands& in) { return {in.shape(0)}; }

int normalize_axis(std::int64_t axis, int rank) {
  require(-rank <= axis && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace assay::reference
