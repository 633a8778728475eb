// Functions of elements that networks spend little time in, by the standard library.

#include <cmath>
#include <complex>

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/plain/rows.h"

namespace assay::optimized::plain {
namespace {

using Complex64 = std::complex<float>;

template <class Result, class... Operands>
struct Mapping {
  static constexpr int kLast = sizeof...(Operands) - 1;
  using Operand = std::common_type_t<Operands...>;

  template <Result (*kFunction)(Operands...)>
  static void map_row(Row row) {
    for (std::int64_t i = 0; i < row.loop.count; ++i) {
      if constexpr (kLast == 0) {
        row.result<Result>(i) = kFunction(row.input<Operand>(0, i));
      } else {
        row.result<Result>(i) = kFunction(row.input<Operand>(0, i), row.input<Operand>(1, i));
      }
    }
  }

  static std::optional<Operator> make(const Step& step, const Target& target, RowFunction row) {
    if (step.input(0).dtype != kDTypeOf<Operand>) return std::nullopt;
    return map_rows(step, target, {step, 0}, {step, kLast}, row);
  }

  static constexpr DType kResult = kDTypeOf<Result>;
};

template <class Result, class... Operands>
Mapping<Result, Operands...> mapping_of(Result (*)(Operands...));

/// The row of an op that maps elements by a lambda, whose types are the op's dtypes.
template <class Lambda>
constexpr OperatorDef mapped(std::string_view op, Lambda) {
  using Types = decltype(mapping_of(+Lambda()));
  return {op, Types::kResult, [](const Step& step, const Target& target) {
            return Types::make(step, target, Types::template map_row<+Lambda()>);
          }};
}

float floored_remainder(float x, float y) {
  const float remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

/// In double, the squares cannot overflow.
float modulus(Complex64 z) {
  if (std::isinf(z.real()) || std::isinf(z.imag())) return kInfinity;
  const double x = z.real(), y = z.imag();
  return static_cast<float>(std::sqrt(x * x + y * y));
}

constexpr OperatorDef kMathOperators[] = {
    mapped("Sin", [](float x) { return std::sin(x); }),
    mapped("Cos", [](float x) { return std::cos(x); }),
    mapped("Tan", [](float x) { return std::tan(x); }),
    mapped("Asin", [](float x) { return std::asin(x); }),
    mapped("Acos", [](float x) { return std::acos(x); }),
    mapped("Atan", [](float x) { return std::atan(x); }),
    mapped("Atan2", [](float y, float x) { return std::atan2(y, x); }),
    mapped("Sinh", [](float x) { return std::sinh(x); }),
    mapped("Cosh", [](float x) { return std::cosh(x); }),
    mapped("Asinh", [](float x) { return std::asinh(x); }),
    mapped("Acosh", [](float x) { return std::acosh(x); }),
    mapped("Atanh", [](float x) { return std::atanh(x); }),
    mapped("Expm1", [](float x) { return std::expm1(x); }),
    mapped("Log1p", [](float x) { return std::log1p(x); }),
    mapped("Rint", [](float x) { return std::rint(x); }),
    mapped("Round", [](float x) { return std::rint(x); }),
    mapped("Sign", [](float x) { return std::isnan(x) ? x : float(x > 0) - float(x < 0); }),
    mapped("MulNoNan", [](float x, float y) { return y == 0 ? 0 : x * y; }),
    mapped("FloorDiv", [](float x, float y) { return std::floor(x / y); }),
    mapped("FloorMod", [](float x, float y) { return floored_remainder(x, y); }),
    mapped("Mod", [](float x, float y) { return std::fmod(x, y); }),
    mapped("TruncateDiv", [](float x, float y) { return std::trunc(x / y); }),
    mapped("TruncateMod", [](float x, float y) { return std::fmod(x, y); }),
    mapped("IsFinite", [](float x) { return std::isfinite(x); }),
    mapped("IsInf", [](float x) { return std::isinf(x); }),
    mapped("IsNan", [](float x) { return std::isnan(x); }),
    mapped("LogicalAnd", [](bool x, bool y) { return x && y; }),
    mapped("LogicalNot", [](bool x) { return !x; }),
    mapped("LogicalOr", [](bool x, bool y) { return x || y; }),
    mapped("Angle", [](Complex64 z) { return std::arg(z); }),
    mapped("Complex", [](float x, float y) { return Complex64(x, y); }),
    mapped("ComplexAbs", [](Complex64 z) { return modulus(z); }),
    mapped("Conj", [](Complex64 z) { return std::conj(z); }),
    mapped("Imag", [](Complex64 z) { return z.imag(); }),
    mapped("Real", [](Complex64 z) { return z.real(); }),
};

}  // namespace

OperatorFamily math_operators() { return kMathOperators; }

}  // namespace assay::optimized::plain
