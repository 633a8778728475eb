#pragma once

#include "optimized_kernels/operators/f32/matrix_product.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/movement/strided_copy.h"

namespace assay::optimized::f32 {

/// A Conv2D as a product whose A is the padded image, with a row for each output pixel.
class DirectConvolution {
 public:
  DirectConvolution(const Step& step, const Target& target, Operator& owner,
                    bool seldom_runs = false, std::int64_t block_columns = 0);

  void operator()(const Buffers& buffers) const { product_(padded_image(buffers), buffers); }

  /// One copy of the image spares the micro-kernel any thought of its edges.
  const float* padded_image(const Buffers& buffers) const;
  const MatrixProduct& product() const { return product_; }

 private:
  ImageWindow window_;
  MatrixProduct product_;
  std::optional<PaddingCopy> pad_;
  std::size_t padded_offset_ = 0;
};

}  // namespace assay::optimized::f32
