#include "reference_kernels/numerics/exactness.h"

#include <cmath>

#include "graph/convert.h"

namespace assay::reference {

bool is_whole(double x) { return std::trunc(x) == x; }

bool is_power_of_two(double x) {
  int exponent = 0;
  return x == 0 || std::abs(std::frexp(x, &exponent)) == 0.5;
}

bool is_short(double x, const FloatFormat& format) {
  if (x == 0) return true;
  return std::abs(x) <= float_format(DType::kFloat32).largest && static_cast<float>(x) == x &&
         std::abs(x) >= format.smallest_normal && format.round(x) == x;
}

bool adds_exactly(double x, double y, double sum, const FloatFormat& format, Reuse reuse) {
  // One term is zero, or vanishes even in float64, as a logit does beside the lowest float.
  if (sum == x || (std::abs(sum) == std::abs(y) && std::abs(x) < std::abs(y))) return true;
  if (!is_short(x, format) || !is_short(y, format) || !is_short(sum, format)) return false;
  switch (reuse) {
    case Reuse::kNone:
      return true;
    case Reuse::kRounded:
      return sum == 0 || (is_whole(x) && is_whole(y));
    case Reuse::kFolded:
      return false;
    default:
      return is_power_of_two(x) && is_power_of_two(y);
  }
}

bool multiplies_exactly(double x, double y, double product, const FloatFormat& format) {
  if (product == 0 || std::abs(product) == std::abs(x) || std::abs(product) == std::abs(y)) {
    return true;
  }
  return is_short(x, format) && is_short(y, format) && is_short(product, format);
}

double common_step(const Tensor& reals) {
  constexpr double kFinestStep = 0x1p-12;
  const Tensor wide = convert(reals, DType::kFloat64);
  double step = 1;
  for (const double x : wide.data<double>()) {
    while (!is_whole(x / step)) {
      if ((step /= 2) < kFinestStep) return 0;
    }
  }
  return step;
}

}  // namespace assay::reference
