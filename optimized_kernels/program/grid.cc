#include "optimized_kernels/program/grid.h"

#include <algorithm>
#include <cmath>

#include "optimized_kernels/program/step.h"

namespace assay::optimized {

int nearest_stored(double real, const Grid& grid) {
  return static_cast<int>(std::clamp<double>(std::round(real / grid.scale) + grid.zero_point,
                                             grid.lowest, grid.highest));
}

std::optional<Grid> grid_of(const Step& step) {
  if (!step.has(reference::kQuantize | reference::kDequantize) || !step.op.starts_with("lite.")) {
    return std::nullopt;
  }
  const DType dtype = step.has(reference::kQuantize) ? step.output().dtype : step.input(0).dtype;
  const auto& scales = step.attribute<std::vector<float>>("scale");
  const std::int64_t zero_point = step.attribute<std::vector<std::int64_t>>("zero_point")[0];
  const int lowest = dtype == DType::kInt8 ? -128 : 0;
  const int highest = lowest + 255;
  if (!kByteTypes.has(dtype) || scales.size() != 1 || !std::isnormal(scales[0]) || scales[0] < 0 ||
      zero_point < lowest || zero_point > highest) {
    return std::nullopt;
  }
  return Grid{dtype, scales[0], static_cast<int>(zero_point), lowest, highest};
}

}  // namespace assay::optimized
