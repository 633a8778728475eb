#include "reference_kernels/numerics/winograd_bound.h"

#include <algorithm>
#include <cmath>

namespace assay::reference {
namespace {

/// Outputs of one 4×4 tile are up to 3 apart. One more takes in every weight that the transform
/// mixes with a pixel of the tile.
constexpr std::int64_t kTileReach = 4;
/// F(4×4, 3×3) needs about this much for a lone pixel among zeros.
constexpr double kTransformGrowth = 32;

/// The largest value within reach of each along one axis, in steps of `dilation`.
std::vector<double> nearby_maxima(const std::vector<double>& values, const Shape& shape, int axis,
                                  std::int64_t dilation) {
  const std::int64_t stride = shape.strides()[axis];
  std::vector<double> maxima(values.size());
  for (std::int64_t first = 0; first < std::ssize(values); first += stride) {
    const std::int64_t position = first / stride % shape[axis];
    const std::int64_t before = std::min(kTileReach, position / dilation);
    const std::int64_t after = std::min(kTileReach, (shape[axis] - 1 - position) / dilation);
    for (std::int64_t step = -before; step <= after; ++step) {
      const double* neighbours = &values[first + step * dilation * stride];
      for (std::int64_t i = 0; i < stride; ++i) {
        maxima[first + i] = std::max(maxima[first + i], neighbours[i]);
      }
    }
  }
  return maxima;
}

}  // namespace

std::vector<double> winograd_bound(const Tensor& magnitude_sums, const Shape& dilations) {
  std::vector<double> bound;
  for (const double sum : magnitude_sums.data<double>()) {
    bound.push_back(std::isfinite(sum) ? kTransformGrowth * sum : 0);
  }
  for (const int axis : {1, 2}) {
    bound = nearby_maxima(bound, magnitude_sums.shape(), axis, dilations[axis - 1]);
  }
  return bound;
}

}  // namespace assay::reference
