#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "reference_kernels/table/call.h"

namespace assay::reference {

/// Evenly spaced elements of a tensor: `offset`, `offset + stride`, and so on. A stride of 0
/// repeats one element.
struct Stripe {
  std::int64_t offset = 0;
  std::int64_t stride = 1;
};

/// A tensor of sums, or of sums of products. An op says which terms go into which total, and this
/// class does the rest for every dtype: wide accumulation, and the allowance of a dot product.
///
///   Sums sums(call, {rows, columns});                 // c[i,:] += a[i,k] * b[k,:]
///   const Sums::Operand a = sums.operand(call.input(0)), b = sums.operand(call.input(1));
///   sums.add_products({i * columns}, a.at(i * depth + k, 0), b.at(k * columns), columns);
///   call.set_output(0, sums.finish());
class Sums {
 public:
  struct Terms {
    int operand;
    Stripe stripe;
  };
  struct Operand {
    Terms at(std::int64_t offset, std::int64_t stride = 1) const { return {id, {offset, stride}}; }
    int id;
  };

  /// Totals of `shape`, all zero, that round as the dtype of the call's output 0 does.
  Sums(Call& call, Shape shape);
  ~Sums();

  Operand operand(const Tensor& tensor);

  /// totals[j] += terms[j] for j < count, in that order.
  void add(Stripe totals, Terms terms, std::int64_t count = 1);
  /// totals[j] += a[j] * b[j] for j < count, in that order. It is fastest when `totals` and `b`
  /// have stride 1, and `a` has stride 0 or 1.
  void add_products(Stripe totals, Terms a, Terms b, std::int64_t count = 1);
  /// Makes total `to` a copy of total `from`, for a running sum.
  void carry(std::int64_t to, std::int64_t from);

  /// Marks the sums as a 3×3 convolution, whose output channel is the last axis.
  void allow_winograd(const Shape& dilations) { winograd_dilations_ = dilations; }
  /// Says that the op scales the totals, as a mean does. A backend may scale the terms instead.
  void allow_scaling() { reuse_ = Reuse::kScaled; }

  /// The totals as float64, complex128 or a 64-bit integer. They are moved in a perturbed run.
  Tensor finish();

  class Accumulator;

 private:
  void check(Stripe stripe, std::int64_t count, std::int64_t size) const;
  void count_terms(Stripe totals, std::int64_t count);
  /// What every term is a multiple of, or 0.
  double term_step() const;
  SumBound measure_bound(const Tensor& totals) const;
  void find_exact_totals(SumBound& bound) const;

  Call& call_;
  Shape shape_;
  std::int64_t size_;
  std::vector<std::int64_t> operand_sizes_;
  /// The totals; and, while the bound is being measured, Σ|terms| and the totals in the node's
  /// dtype.
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<std::int32_t> term_counts_;
  SumBound* bound_ = nullptr;
  SumBound own_bound_;
  std::optional<Shape> winograd_dilations_;
  Reuse reuse_;
  /// What every element of every operand is a multiple of, or 0.
  double operand_step_ = 1;
  bool has_products_ = false;
};

}  // namespace assay::reference
