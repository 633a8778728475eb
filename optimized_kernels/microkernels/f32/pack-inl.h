// Included by gemm.cc, once for each instruction set.

#include "optimized_kernels/microkernels/f32/gemm.h"
#include "optimized_kernels/microkernels/f32/vector-inl.h"
#include "optimized_kernels/microkernels/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

template <std::int64_t kWidth, bool kFitsLast>
void pack_panels(const PackArgs& args) {
  for (std::int64_t column = 0; column < args.columns; column += kWidth) {
    const std::int64_t columns = std::min(kWidth, args.columns - column);
    const float* b = args.b + column * args.column_stride;
    float* panel = args.packed + column * args.depth;
    const std::int64_t width = kFitsLast ? (columns + kLanes - 1) / kLanes * kLanes : kWidth;
    if (columns < width) std::fill_n(panel, args.depth * width, 0.0f);
    if (args.column_stride != 1) {
      optimized::HWY_NAMESPACE::transpose(
          {columns, args.depth, b, args.column_stride, panel, width});
      continue;
    }
    for (std::int64_t k = 0; k < args.depth; ++k) {
      for_each_vector(columns, [&](std::int64_t j, std::int64_t count) {
        store(load(b + k * args.depth_stride + j, count), panel + k * width + j);
      });
    }
  }
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
