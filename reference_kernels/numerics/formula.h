#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "reference_kernels/table/call.h"

namespace assay::reference {

/// A value in the formula of a kComposed op. Each operation on terms runs another row of the table
/// in float64, so the op rounds once at its end, and its allowance is that of its steps.
///
///   const Term x(call, 0);
///   call.set_output(0, (x / (apply_op("Abs", {x}) + 1)).tensor());
class Term {
 public:
  /// An input of the call.
  Term(Call& call, int input) : Term(call, call.input(input), call.dtype(input)) {}
  /// Values that round as `dtype` does, such as what Sums::finish() gives.
  Term(Call& call, Tensor tensor, DType dtype)
      : call_(&call), tensor_(std::move(tensor)), dtype_(dtype) {}

  const Tensor& tensor() const { return tensor_; }
  const Shape& shape() const { return tensor_.shape(); }
  DType dtype() const { return dtype_; }

  /// A scalar of this term's dtype.
  Term constant(double value) const;
  /// A vector of integers, such as the axes of a reduction.
  Term integers(const Shape& values) const;
  Term reshaped(Shape shape) const { return {*call_, tensor_.reshaped(std::move(shape)), dtype_}; }
  /// The same values, for steps that round as `dtype` does.
  Term as(DType dtype) const { return {*call_, tensor_, dtype}; }
  /// The values rounded to the term's dtype, for a step that is not continuous.
  Term rounded() const;

  /// Adds what a backend may fold into the bias of the sum that the op's first input comes from.
  Term plus_bias(const Term& bias) const;

  friend Term apply_op(std::string_view op, const std::vector<Term>& inputs, Attributes attributes);

 private:
  static Term run_step(std::string_view op, const std::vector<Term>& inputs, Attributes attributes,
                       BoundNode::Bias bias);

  Call* call_;
  Tensor tensor_;
  DType dtype_;
};

/// The first output of any op in the table.
Term apply_op(std::string_view op, const std::vector<Term>& inputs, Attributes attributes = {});

/// A real term is its own conjugate.
Term conjugate(const Term& x);

Term operator+(const Term& x, const Term& y);
Term operator-(const Term& x, const Term& y);
Term operator*(const Term& x, const Term& y);
Term operator/(const Term& x, const Term& y);
inline Term operator+(const Term& x, double y) { return x + x.constant(y); }
inline Term operator-(double x, const Term& y) { return y.constant(x) - y; }
inline Term operator*(const Term& x, double y) { return x * x.constant(y); }
inline Term operator/(const Term& x, double y) { return x / x.constant(y); }

}  // namespace assay::reference
