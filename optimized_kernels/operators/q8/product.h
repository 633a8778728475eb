#pragma once

#include <span>
#include <vector>

#include "optimized_kernels/microkernels/segment.h"
#include "optimized_kernels/operators/q8/layer.h"

namespace assay::optimized::q8 {

/// Multiplies staged rows by a packed matrix, and takes out what the two zero points add.
class Product {
 public:
  /// A row is the `segments`, whose offsets count bytes, and whose lengths elements.
  Product(Isa isa, const QuantizedLayer& layer, std::vector<Segment> segments,
          std::int64_t columns);

  const ProductKernel& kernel() const { return kernel_; }
  /// Of a row, with each segment rounded up to whole steps.
  std::int64_t depth() const { return std::ssize(steps_) * kernel_.step_depth; }
  /// The stride of the sums that run() may write.
  std::int64_t rounded_columns() const { return rounded_columns_; }
  std::int64_t packed_bytes() const;
  /// What run() needs for so many rows. It is enough for pack() too.
  std::int64_t scratch_bytes(std::int64_t rows) const;

  struct Matrix {
    const std::uint8_t* elements;
    std::int64_t depth_stride;
    std::int64_t column_stride;
    std::int64_t first_column = 0;  ///< In the layer's bias and multipliers.
  };
  void pack(const Matrix& b, std::uint8_t* packed, std::uint8_t* scratch) const;

  /// Lets run() use a kernel that holds only for some weights, if these are such.
  void specialize(const Tensor& weights);

  struct Block {
    const std::uint8_t* a;
    std::span<const ProductRow> rows;
    const std::uint8_t* packed;
    std::int64_t first_column;  ///< At the start of a panel.
    std::int64_t columns;
    std::uint8_t* c = nullptr;  ///< Of column 0.
    Narrowing narrowing;
    std::int32_t* sums = nullptr;  ///< Instead of `c`, for all columns.
    const void* upcoming = nullptr;
  };
  void run(const Block& block, std::uint8_t* scratch) const;

 private:
  void multiply(ProductArgs args, std::uint8_t* scratch) const;
  std::int64_t matrix_bytes() const { return round_up(depth() * rounded_columns(), kCacheLine); }
  std::int64_t terms_bytes(std::int64_t rows) const;
  std::int64_t workspace_bytes(std::int64_t rows) const;

  const LayerKernels& kernels_;
  const ProductKernel& kernel_;
  void (*run_)(const ProductArgs&);
  std::vector<Segment> segments_;
  std::int64_t columns_;
  std::int64_t rounded_columns_;
  std::uint8_t weight_flip_;
  std::vector<std::int32_t> bias_;
  std::vector<float> multipliers_;
  std::vector<std::int32_t> steps_;
  /// For each step, and for each column of a unit.
  std::vector<std::int32_t> zeros_;
  /// A step of the input's zero point, staged.
  std::array<std::uint8_t, 16> zero_point_step_{};
  /// Unless the weights' zero point is 0, a packed column of it.
  std::vector<std::int8_t> zero_point_column_;
};

}  // namespace assay::optimized::q8
