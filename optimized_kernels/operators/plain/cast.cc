#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "graph/float_format.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/plain/rows.h"

namespace assay::optimized::plain {
namespace {

template <class T>
constexpr bool kIsHalf = (DType::kFloat16 | DType::kBFloat16).has(kDTypeOf<T>);

/// A float becomes an integer by truncation, saturating, with NaN as 0. As in TensorFlow, the way
/// to a 16-bit float leads through float32.
template <class To, class From>
To cast_element(From x) {
  if constexpr (kIsHalf<From>) {
    return cast_element<To>(static_cast<double>(x));
  } else if constexpr (kIsHalf<To>) {
    return To(static_cast<float>(x));
  } else {
    if constexpr (std::is_floating_point_v<From> && kIntegers.has(kDTypeOf<To>)) {
      using Limits = std::numeric_limits<To>;
      if (std::isnan(x)) return 0;
      if (x <= static_cast<From>(Limits::lowest())) return Limits::lowest();
      if (x >= static_cast<From>(Limits::max())) return Limits::max();
    }
    return static_cast<To>(x);
  }
}

template <class To, class From>
void cast_row(Row row) {
  const auto* x = reinterpret_cast<const From*>(row.inputs[0]);
  std::transform(x, x + row.loop.count, &row.result<To>(0),
                 [](From from) { return cast_element<To>(from); });
}

template <class To>
RowFunction cast_row_from(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return cast_row<To, float>;
    case DType::kFloat64:
      return cast_row<To, double>;
    case DType::kFloat16:
      return cast_row<To, Float16>;
    case DType::kBFloat16:
      return cast_row<To, BFloat16>;
    case DType::kInt16:
      return cast_row<To, std::int16_t>;
    case DType::kUInt16:
      return cast_row<To, std::uint16_t>;
    case DType::kInt32:
      return cast_row<To, std::int32_t>;
    case DType::kInt64:
      return cast_row<To, std::int64_t>;
    case DType::kInt8:
      return cast_row<To, std::int8_t>;
    case DType::kUInt8:
      return cast_row<To, std::uint8_t>;
    case DType::kBool:
      return cast_row<To, bool>;
    default:
      return nullptr;
  }
}

template <class To>
std::optional<Operator> make_cast(const Step& step, const Target& target) {
  if (step.input(0).dtype == kDTypeOf<To>) return Operator{};
  const RowFunction function = cast_row_from<To>(step.input(0).dtype);
  if (function == nullptr || step.attribute<bool>("Truncate")) return std::nullopt;
  return map_rows(step, target, {step, 0}, {step, 0}, function);
}

constexpr OperatorDef kCastOperators[] = {
    {"Cast", DType::kFloat32, make_cast<float>},
    {"Cast", DType::kFloat64, make_cast<double>},
    {"Cast", DType::kFloat16, make_cast<Float16>},
    {"Cast", DType::kBFloat16, make_cast<BFloat16>},
    {"Cast", DType::kInt16, make_cast<std::int16_t>},
    {"Cast", DType::kInt32, make_cast<std::int32_t>},
    {"Cast", DType::kInt64, make_cast<std::int64_t>},
    {"Cast", DType::kInt8, make_cast<std::int8_t>},
    {"Cast", DType::kUInt8, make_cast<std::uint8_t>},
    {"Cast", DType::kBool, make_cast<bool>},
};

}  // namespace

OperatorFamily cast_operators() { return kCastOperators; }

}  // namespace assay::optimized::plain
