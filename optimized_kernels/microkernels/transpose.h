#pragma once

#include <cstdint>

#include "optimized_kernels/cpu/isa.h"

namespace assay::optimized {

/// y[j * y_stride + i] = x[i * x_stride + j]. The two must not overlap.
struct TransposeArgs {
  std::int64_t rows;
  std::int64_t columns;
  const void* x;
  std::int64_t x_stride;
  void* y;
  std::int64_t y_stride;
};
using TransposeFunction = void (*)(const TransposeArgs&);

/// For elements of any type with 4 bytes, and with one.
TransposeFunction transpose_kernel(Isa isa);
TransposeFunction byte_transpose_kernel(Isa isa);

}  // namespace assay::optimized
