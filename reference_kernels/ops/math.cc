// Roots, exponentials, trigonometry and rounding to integers.

#include <cmath>
#include <type_traits>

#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

double exp_minus_one(double x) { return std::expm1(x); }
double log_one_plus(double x) { return std::log1p(x); }

// Both complex forms avoid ever adding 1 to a small number.
Complex exp_minus_one(Complex z) {
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

Complex log_one_plus(Complex z) {
  if (!(std::abs(z) < 0.5)) return std::log(1.0 + z);
  return {std::log1p(2 * z.real() + std::norm(z)) / 2, std::atan2(z.imag(), 1 + z.real())};
}

constexpr auto kReciprocal = [](auto x) { return 1.0 / x; };

constexpr auto kRoundHalfToEven = []<class T>(T x) -> T {
  if constexpr (std::is_integral_v<T>) {
    return x;
  } else {
    return std::rint(x);
  }
};

}  // namespace

Family math_ops() {
  static constexpr OpDef kOps[] = {
      unary<kInexact>("Reciprocal", kQuotient, kReciprocal).with(kShowsZeroSign0),
      unary<kInexact>("Inv", kQuotient, kReciprocal).with(kShowsZeroSign0),
      unary<kInexact>("Sqrt", kQuotient, [](auto x) { return std::sqrt(x); }),
      unary<kInexact>("Rsqrt", kQuotient, [](auto x) { return 1.0 / std::sqrt(x); })
          .with(kShowsZeroSign0),
      unary<kInexact>("Exp", kRelativeFunction, [](auto x) { return std::exp(x); }),
      unary<kInexact>("Expm1", kRelativeFunction, [](auto x) { return exp_minus_one(x); })
          .within({.low = -1}),
      unary<kInexact>("Log", kBoundedFunction, [](auto x) { return std::log(x); }),
      unary<kInexact>("Log1p", kRelativeFunction, [](auto x) { return log_one_plus(x); }),
      unary<kInexact>("Sin", kBoundedFunction, [](auto x) { return std::sin(x); }).within({-1, 1}),
      unary<kInexact>("Cos", kBoundedFunction, [](auto x) { return std::cos(x); }).within({-1, 1}),
      unary<kInexact>("Tan", kRelativeFunction, [](auto x) { return std::tan(x); }),
      unary<kInexact>("Asin", kRelativeFunction, [](auto x) { return std::asin(x); }),
      unary<kInexact>("Acos", kBoundedFunction, [](auto x) { return std::acos(x); }),
      unary<kInexact>("Atan", kRelativeFunction, [](auto x) { return std::atan(x); }),
      binary<kFloats>(
          "Atan2", kRelativeFunction, [](double y, double x) { return std::atan2(y, x); },
          "y: T, x: T -> z: T")
          .with(kShowsZeroSign0 | kShowsZeroSign1),
      unary<kInexact>("Sinh", kRelativeFunction, [](auto x) { return std::sinh(x); }),
      unary<kInexact>("Cosh", kRelativeFunction, [](auto x) { return std::cosh(x); })
          .within({.low = 1}),
      unary<kInexact>("Tanh", kBoundedFunction, [](auto x) { return std::tanh(x); })
          .within({-1, 1}),
      unary<kInexact>("Asinh", kRelativeFunction, [](auto x) { return std::asinh(x); }),
      unary<kInexact>("Acosh", kBoundedFunction, [](auto x) { return std::acosh(x); }),
      unary<kInexact>("Atanh", kRelativeFunction, [](auto x) { return std::atanh(x); }),
      unary<kFloats>("Erf", kBoundedFunction, [](double x) { return std::erf(x); }).within({-1, 1}),
      unary<kFloats>("Erfc", kBoundedFunction, [](double x) { return std::erfc(x); })
          .within({0, 2}),
      unary<kFloats>("Floor", kExact, [](double x) { return std::floor(x); }),
      unary<kFloats>("Ceil", kExact, [](double x) { return std::ceil(x); }),
      unary<kFloats>("Rint", kExact, kRoundHalfToEven),
      unary<kFloats | kIndexTypes>("Round", kExact, kRoundHalfToEven),
  };
  return kOps;
}

}  // namespace assay::reference
