#pragma once

#include "optimized_kernels/program/program.h"

// Winograd's transform gives each output an error as large as its tile's largest values allow. So
// an exact zero, or any other round number, comes out a little off to either side. This decides
// where that would show.
namespace assay::optimized {

/// Sets each edge's `exactness`, from the results backwards.
void mark_exactness(Program& program);

/// What is asked of the sums of a convolution or a product, before its epilogue.
Exactness exactness_of_sums(const Step& layer);

/// Whether a float32 filter looks trained: dense, of both signs, and of irregular values. Its sums
/// are then round numbers only where all that they read is zero.
bool is_trained_filter(const Edge& filter);

}  // namespace assay::optimized
