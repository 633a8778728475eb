// Comparisons, and arithmetic on int32.

#include <cstring>
#include <functional>

#include "base/fail.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/plain/rows.h"

namespace assay::optimized::plain {
namespace {

template <class T, class Result, class Function>
void binary_row(Row row) {
  for (std::int64_t i = 0; i < row.loop.count; ++i) {
    row.result<Result>(i) = Function()(row.input<T>(0, i), row.input<T>(1, i));
  }
}

template <class Compare>
void compare_floats(Row row) {
  const auto [a_stride, b_stride] = row.loop.strides;
  for (; a_stride == 1 && row.loop.count >= kBatch; row.loop.count -= kBatch) {
    float a[kBatch], b[kBatch];
    std::memcpy(a, row.inputs[0], sizeof a);
    if (b_stride == 1) {
      std::memcpy(b, row.inputs[1], sizeof b);
    } else {
      std::fill_n(b, kBatch, row.input<float>(1, 0));
    }
    for (int i = 0; i < kBatch; ++i) row.result<bool>(i) = Compare()(a[i], b[i]);
    row.inputs = {row.inputs[0] + sizeof a, row.inputs[1] + b_stride * sizeof b};
    row.output += kBatch;
  }
  binary_row<float, bool, Compare>(row);
}

template <class Compare>
std::optional<Operator> make_comparison(const Step& step, const Target& target) {
  // Equal and NotEqual may answer shapes that do not broadcast with one scalar.
  if (step.output().shape.rank() < step.input(0).shape.rank()) return std::nullopt;
  switch (step.input(0).dtype) {
    case DType::kFloat32:
      return map_rows(step, target, {step, 0}, {step, 1}, compare_floats<Compare>);
    case DType::kInt32:
      return map_rows(step, target, {step, 0}, {step, 1}, binary_row<std::int32_t, bool, Compare>);
    default:
      return std::nullopt;
  }
}

template <class T, class Function>
std::optional<Operator> make_arithmetic(const Step& step, const Target& target) {
  Operator result = map_rows(step, target, {step, 0}, {step, 1}, binary_row<T, T, Function>);
  result.in_place = {0, 1};
  return result;
}

/// Unsigned arithmetic gives the same bits as signed, and may overflow.
using Wrapping = std::uint32_t;

struct Larger {
  std::int32_t operator()(std::int32_t x, std::int32_t y) const { return std::max(x, y); }
};
struct Smaller {
  std::int32_t operator()(std::int32_t x, std::int32_t y) const { return std::min(x, y); }
};

struct FlooredQuotient {
  std::int32_t operator()(std::int64_t x, std::int64_t y) const {
    require(y != 0, "integer division by zero");
    return static_cast<std::int32_t>(x / y - (x % y != 0 && (x < 0) != (y < 0)));
  }
};
struct FlooredRemainder {
  Wrapping operator()(std::int32_t x, std::int32_t y) const {
    return Wrapping(x) - Wrapping(FlooredQuotient()(x, y)) * Wrapping(y);
  }
};

/// It may throw, which no work that threads share may do.
template <class Function>
std::optional<Operator> make_division(const Step& step, const Target& target) {
  return make_arithmetic<std::int32_t, Function>(step, {target.isa, 1});
}

constexpr OperatorDef kBinaryOperators[] = {
    {"Equal", DType::kBool, make_comparison<std::equal_to<>>},
    {"NotEqual", DType::kBool, make_comparison<std::not_equal_to<>>},
    {"Less", DType::kBool, make_comparison<std::less<>>},
    {"LessEqual", DType::kBool, make_comparison<std::less_equal<>>},
    {"Greater", DType::kBool, make_comparison<std::greater<>>},
    {"GreaterEqual", DType::kBool, make_comparison<std::greater_equal<>>},
    {"Add", DType::kInt32, make_arithmetic<Wrapping, std::plus<>>},
    {"AddV2", DType::kInt32, make_arithmetic<Wrapping, std::plus<>>},
    {"Sub", DType::kInt32, make_arithmetic<Wrapping, std::minus<>>},
    {"Mul", DType::kInt32, make_arithmetic<Wrapping, std::multiplies<>>},
    {"FloorDiv", DType::kInt32, make_division<FlooredQuotient>},
    {"FloorMod", DType::kInt32, make_division<FlooredRemainder>},
    {"Maximum", DType::kInt32, make_arithmetic<std::int32_t, Larger>},
    {"Minimum", DType::kInt32, make_arithmetic<std::int32_t, Smaller>},
};

}  // namespace

OperatorFamily binary_operators() { return kBinaryOperators; }

}  // namespace assay::optimized::plain
