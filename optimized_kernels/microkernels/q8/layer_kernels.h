#pragma once

#include <span>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/q8/depthwise.h"
#include "optimized_kernels/microkernels/q8/hybrid.h"
#include "optimized_kernels/microkernels/q8/product.h"

namespace assay::optimized::q8 {

/// The kernels that need an instruction set's own multiplications. Each file of isa/ defines one
/// set.
struct LayerKernels {
  ProductKernel product;
  /// If set, a faster `product.run` for a B in which no -128 has another two rows below it.
  void (*paired_product)(const ProductArgs&) = nullptr;
  HybridKernels hybrid;
  /// Best first. The last takes any filter.
  std::span<const DepthwiseKernel> depthwise;
};

extern const LayerKernels kPortableKernels;
extern const LayerKernels kAvx2Kernels;
extern const LayerKernels kAvxVnniKernels;
extern const LayerKernels kAvx512VnniKernels;
extern const LayerKernels kNeonKernels;
extern const LayerKernels kNeonDotKernels;
extern const LayerKernels kNeonI8mmKernels;

const LayerKernels& layer_kernels(Isa isa);

}  // namespace assay::optimized::q8
