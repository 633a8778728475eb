#pragma once

#include <functional>

#include "optimized_kernels/operators/q8/product.h"
#include "optimized_kernels/operators/q8/staging.h"

namespace assay::optimized::q8 {

/// The window that the step runs with. If it is pointwise, all pixels are rows of one image.
ImageWindow running_window(const Step& step);

/// A convolution with packed weights, which computes a band of output rows at a time.
class Convolution {
 public:
  Convolution(const Step& step, Isa isa, const ImageWindow& window);

  /// Where a pixel of a band goes, in bytes.
  using Placement = std::function<std::int64_t(std::int64_t row, std::int64_t column)>;
  /// Prepares for bands of up to `rows` rows, of the first `columns` pixels.
  void lay_out(std::int64_t rows, std::int64_t columns, const Placement& placement);

  /// How many output rows make a band that suits the caches.
  std::int64_t best_band_rows() const;
  std::int64_t scratch_bytes() const;
  const Product& product() const { return product_; }
  std::int64_t groups() const { return groups_; }
  std::span<const std::byte> weights() const;

  void stage(const std::uint8_t* image, std::int64_t first_row, std::int64_t rows,
             std::uint8_t* scratch) const;
  /// Multiplies the staged `rows`. The block gives the columns, in each group, and the output.
  void multiply(std::int64_t rows, Product::Block block, std::uint8_t* scratch) const;

 private:
  ImageWindow window_;
  std::int64_t depth_;  ///< The input channels of a group.
  std::int64_t groups_;
  std::int64_t columns_;  ///< The output channels of a group.
  Staging staging_;
  Product product_;
  std::shared_ptr<std::uint8_t> packed_;
  std::int64_t band_rows_ = 0;
  std::int64_t band_columns_ = 0;
  std::vector<ProductRow> pixels_;
};

}  // namespace assay::optimized::q8
