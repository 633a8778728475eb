#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/functions.h"

namespace assay::optimized::f32 {

/// y[i] = f(x[i]). `y` may be `x`.
struct UnaryArgs {
  std::int64_t size;
  const float* x;
  float* y;
  float alpha = 0;
  float beta = 0;
};
using UnaryFunction = void (*)(const UnaryArgs&);

struct BinaryOperand {
  const float* data;
  std::int64_t row_stride;
  bool repeats;  ///< One element stands for its whole row. At most one operand repeats.
};

/// y[i,j] = f(a[i,j], b[i,j]), with y dense. `y` may be a dense operand.
struct BinaryArgs {
  std::int64_t rows;
  std::int64_t columns;
  BinaryOperand a;
  BinaryOperand b;
  float* y;
};
using BinaryFunction = void (*)(const BinaryArgs&);

/// y[i] = filler, wherever mask[i] is `wanted`.
struct FillWhereArgs {
  std::int64_t size;
  const bool* mask;
  bool wanted;
  float filler;
  float* y;
};

struct Blend {
  std::array<std::int64_t, 2> offsets;
  std::array<float, 2> weights;
};

/// y[i * size + j] = sum over k of blends[i].weights[k] * x[blends[i].offsets[k] + j].
struct InterpolateArgs {
  std::span<const Blend> blends;
  std::int64_t size;
  const float* x;
  float* y;
};

struct ElementwiseKernels {
  KernelTable<Unary, UnaryFunction> unary;
  KernelTable<Binary, BinaryFunction> binary;
  void (*fill_where)(const FillWhereArgs&);
  void (*interpolate)(const InterpolateArgs&);
};

const ElementwiseKernels& elementwise_kernels(Isa isa);

}  // namespace assay::optimized::f32
