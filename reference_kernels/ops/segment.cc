// Reductions of the rows that share a segment id.

#include <algorithm>
#include <cmath>
#include <functional>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/sums.h"
#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/extremes.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/index_operands.h"

namespace assay::reference {
namespace {

Shapes infer_sorted_segments(const Operands& in) {
  const Shape& data = in.shape(0);
  const Shape& ids = in.shape_of_rank(1, 1);
  require(data.rank() > 0 && data[0] == ids[0], "{} segment ids do not fit data of shape {}",
          ids[0], data);
  std::int64_t last = -1;
  for (const std::int64_t id : to_vector<std::int64_t>(in.input(1))) {
    require(id >= 0, "segment id {} is negative", id);
    require(id >= last, "segment ids must be sorted, but {} follows {}", id, last);
    last = id;
  }
  return {data.with(0, add_sizes(last, 1))};
}

Shapes infer_unsorted_segments(const Operands& in) {
  const Shape& data = in.shape(0);
  const Shape& ids = in.shape(1);
  require(data.rank() >= ids.rank() && data.first(ids.rank()) == ids,
          "the data's shape {} does not start with the segment ids' {}", data, ids);
  in.shape_of_rank(2, 0);
  const std::int64_t count = in.integer(2);
  require(count >= 0, "num_segments must not be negative, but is {}", count);
  return {join({count}, data.from(ids.rank()))};
}

bool has_sorted_ids(const Call& call) { return call.input_count() == 2; }

/// The elements in one row of the data, and in one segment of the output.
std::int64_t segment_width(const Call& call) {
  return call.output_shape(0).from(1).element_count();
}

/// Calls `visit(segment, row)` for each row of the data but those with a negative id.
template <class Visit>
void for_each_segment_row(const Call& call, const Visit& visit) {
  const std::vector<std::int64_t> ids = to_vector<std::int64_t>(call.input(1));
  const std::int64_t count = call.output_shape(0)[0];
  for (std::int64_t row = 0; row < std::ssize(ids); ++row) {
    require(ids[row] < count, "segment id {} is not below num_segments, {}", ids[row], count);
    if (ids[row] >= 0 && call.input(0).size() > 0) visit(ids[row], row);
  }
}

/// How many rows each segment has, shaped to broadcast to the output, which must not be empty.
Tensor segment_sizes(const Call& call) {
  const Shape& shape = call.output_shape(0);
  Tensor sizes(DType::kInt64, Shape::filled(shape.rank(), 1).with(0, shape[0]));
  const std::span<std::int64_t> size = sizes.data<std::int64_t>();
  for_each_segment_row(call, [&](std::int64_t segment, std::int64_t) { ++size[segment]; });
  return sizes;
}

Tensor sum_segments(Call& call, bool is_scaled = false) {
  const std::int64_t width = segment_width(call);
  Sums sums(call, call.output_shape(0));
  if (is_scaled) sums.allow_scaling();
  const Sums::Operand data = sums.operand(call.input(0));
  for_each_segment_row(call, [&](std::int64_t segment, std::int64_t row) {
    sums.add({segment * width}, data.at(row * width), width);
  });
  return sums.finish();
}

/// Starts each segment as the scalar `empty`, and folds its rows in with `combine`. With sorted
/// ids, a segment's first row replaces `empty`.
template <DTypeSet kTypes, class Combine>
Tensor fold_segments(const Call& call, const Tensor& empty, const Combine& combine) {
  const std::int64_t width = segment_width(call);
  Tensor result;
  with_wide_type<kTypes>(call.dtype(0), [&]<class T>(const T&) {
    result = broadcast_to(convert(empty, kDTypeOf<T>), call.output_shape(0));
    const std::span<T> folded = result.data<T>();
    const std::vector<T> data = to_vector<T>(call.input(0));
    std::int64_t previous = -1;
    for_each_segment_row(call, [&](std::int64_t segment, std::int64_t row) {
      const bool replaces = has_sorted_ids(call) && segment != previous;
      previous = segment;
      for (std::int64_t j = 0; j < width; ++j) {
        T& y = folded[segment * width + j];
        y = replaces ? data[row * width + j] : combine(y, data[row * width + j]);
      }
    });
  });
  return result;
}

void eval_segment_sum(Call& call) { call.set_output(0, sum_segments(call)); }

void eval_segment_mean(Call& call) {
  if (call.output_shape(0).element_count() == 0) return;
  Tensor sizes = segment_sizes(call);
  for (std::int64_t& size : sizes.data<std::int64_t>()) size = std::max<std::int64_t>(size, 1);
  const Term total(call, sum_segments(call, /*is_scaled=*/true), call.dtype(0));
  const Term count(call, sizes, call.dtype(0));
  // Integers wrap in their own dtype before they are divided, the count as well as the sum.
  const bool wraps = kIntegers.has(call.dtype(0));
  call.set_output(0, (wraps ? total.rounded() / count.rounded() : total / count).tensor());
}

void eval_segment_prod(Call& call) {
  Tensor products = fold_segments<kNumbers>(call, Tensor::scalar(1.0), std::multiplies());
  if (products.size() > 0) {
    const std::vector<double> sizes = to_vector<double>(segment_sizes(call));
    const std::int64_t width = segment_width(call);
    call.move(products, [&](std::int64_t i, double y) { return sizes[i / width] * y; });
  }
  call.set_output(0, products);
}

/// An empty segment's maximum or minimum: 0 with sorted ids, and else the dtype's finite limit of
/// that `sign`.
Tensor empty_extremum(const Call& call, double sign) {
  const DType dtype = call.dtype(0);
  const double limit = kFloats.has(dtype) ? float_format(dtype).largest : HUGE_VAL;
  return convert(Tensor::scalar(has_sorted_ids(call) ? 0 : sign * limit), dtype);
}

template <class Beats>
void eval_segment_extreme(Call& call) {
  const double sign = Beats()(1, 0) ? -1 : 1;
  const auto choose = extreme_by<Beats>(call.arithmetic().nan_order(NanOrder::kNanWins));
  const Tensor extremes = fold_segments<kReals>(call, empty_extremum(call, sign), choose);
  call.set_output(0, with_finite_start(call, extremes, sign));
}

constexpr OpDef sorted_segment_row(std::string_view name, DTypeSet types, Rounding rounding,
                                   void (*eval)(Call&)) {
  return {.name = name,
          .signature = "data: T, segment_ids: Tindices -> output: T",
          .attributes = "Tindices: index",
          .types = types,
          .rounding = rounding,
          .infer = infer_sorted_segments,
          .eval = eval};
}

constexpr OpDef unsorted_segment_row(
    std::string_view name, DTypeSet types, Rounding rounding, void (*eval)(Call&),
    std::string_view attributes = "Tindices: index; Tnumsegments: index = int32") {
  return {.name = name,
          .signature = "data: T, segment_ids: Tindices, num_segments: Tnumsegments -> output: T",
          .attributes = attributes,
          .types = types,
          .rounding = rounding,
          .infer = infer_unsorted_segments,
          .eval = eval};
}

}  // namespace

Family segment_ops() {
  static constexpr OpDef kOps[] = {
      sorted_segment_row("SegmentSum", kNumbers, kComposed, eval_segment_sum),
      sorted_segment_row("SegmentMean", kNumbers, kComposed, eval_segment_mean),
      sorted_segment_row("SegmentProd", kNumbers, kComposed, eval_segment_prod),
      sorted_segment_row("SegmentMax", kReals, kExact, eval_segment_extreme<std::greater<>>),
      sorted_segment_row("SegmentMin", kReals, kExact, eval_segment_extreme<std::less<>>),
      unsorted_segment_row("UnsortedSegmentSum", kNumbers, kComposed, eval_segment_sum,
                           "Tindices: {int16|int32|int64}; Tnumsegments: index = int32"),
      unsorted_segment_row("UnsortedSegmentProd", kNumbers, kComposed, eval_segment_prod),
      unsorted_segment_row("UnsortedSegmentMax", kReals, kExact,
                           eval_segment_extreme<std::greater<>>),
      unsorted_segment_row("UnsortedSegmentMin", kReals, kExact, eval_segment_extreme<std::less<>>),
  };
  return kOps;
}

}  // namespace assay::reference
