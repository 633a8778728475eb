#include "optimized_kernels/operators/q8/product.h"

#include <algorithm>

namespace assay::optimized::q8 {
namespace {

/// Packs each segment at the start of a step.
void pack_segments(const ProductKernel& kernel, std::span<const Segment> segments, PackArgs args) {
  for (const Segment& segment : segments) {
    args.depth = segment.length;
    kernel.pack(args);
    if (&segment == &segments.back()) break;
    args.b += segment.length * args.depth_stride;
    args.first += round_up(segment.length, kernel.step_depth);
  }
}

}  // namespace

Product::Product(Isa isa, const QuantizedLayer& layer, std::vector<Segment> segments,
                 std::int64_t columns)
    : kernels_(layer_kernels(isa)),
      kernel_(kernels_.product),
      run_(kernel_.run),
      segments_(std::move(segments)),
      columns_(columns),
      rounded_columns_(round_up(columns, kernel_.column_unit)),
      weight_flip_(flip_for(layer.weights, true)),
      bias_(layer.bias),
      multipliers_(layer.multipliers) {
  for (const Segment& segment : segments_) {
    for (std::int64_t k = 0; k < segment.length; k += kernel_.step_depth) {
      steps_.push_back(static_cast<std::int32_t>(segment.offset + k * kernel_.form.element_size));
    }
  }
  zeros_.resize(std::max(std::ssize(steps_), rounded_columns()));

  const auto zero_point = static_cast<std::uint8_t>(layer.input.zero_point);
  kernel_.form.stage({kernel_.step_depth, 1, &zero_point, 0, zero_point_step_.data(),
                      kernel_.form.element_size, flip_for(layer.input, kernel_.form.is_signed)});
  if (const auto weight = static_cast<std::uint8_t>(signed_zero_point(layer.weights));
      weight != 0) {
    zero_point_column_.resize(depth() * kernel_.column_unit);
    pack_segments(
        kernel_, segments_,
        {.columns = 1, .b = &weight, .packed = zero_point_column_.data(), .packed_depth = depth()});
  }
}

// The matrix, then a start for each column, then a scale for each.
std::int64_t Product::packed_bytes() const {
  return round_up(matrix_bytes() + 2 * rounded_columns() * 4, kCacheLine);
}

// The scratch memory has a product's row terms, then its workspace.
std::int64_t Product::terms_bytes(std::int64_t rows) const {
  return zero_point_column_.empty()
             ? 0
             : round_up((rows + kMostTileRows) * kernel_.column_unit * 4, kCacheLine);
}

std::int64_t Product::workspace_bytes(std::int64_t rows) const {
  return kernel_.gathers ? round_up((rows + kMostTileRows) * depth(), kCacheLine) : 0;
}

std::int64_t Product::scratch_bytes(std::int64_t rows) const {
  const std::int64_t packing = (1 + kMostTileRows) * rounded_columns() * 4;
  return terms_bytes(rows) + workspace_bytes(rows) + round_up(packing, kCacheLine);
}

void Product::pack(const Matrix& b, std::uint8_t* packed, std::uint8_t* scratch) const {
  auto* matrix = reinterpret_cast<std::int8_t*>(packed);
  auto* starts = reinterpret_cast<std::int32_t*>(packed + matrix_bytes());
  auto* scales = reinterpret_cast<float*>(starts + rounded_columns());
  std::fill_n(packed, packed_bytes(), 0);
  pack_segments(kernel_, segments_,
                {.columns = columns_,
                 .b = b.elements,
                 .depth_stride = b.depth_stride,
                 .column_stride = b.column_stride,
                 .flip = weight_flip_,
                 .packed = matrix,
                 .packed_depth = depth()});

  // A row of the input's zero point must come to the bias.
  auto* sums = reinterpret_cast<std::int32_t*>(scratch + terms_bytes(1) + workspace_bytes(1));
  const ProductRow row{0, 0};
  multiply({.rows = &row,
            .row_count = 1,
            .steps = zeros_.data(),
            .columns = columns_,
            .a = zero_point_step_.data(),
            .b = matrix,
            .starts = zeros_.data(),
            .sums = sums},
           scratch);
  for (std::int64_t j = 0; j < columns_; ++j) {
    starts[j] = static_cast<std::int32_t>(std::int64_t{bias_[b.first_column + j]} - sums[j]);
    scales[j] = multipliers_[b.first_column + j];
  }
}

void Product::specialize(const Tensor& weights) {
  if (kernels_.paired_product == nullptr) return;
  const std::string_view bytes = weights.byte_view();
  const auto lowest = static_cast<char>(kSignBit ^ weight_flip_);
  for (std::size_t i = 2; i < bytes.size(); ++i) {
    if (bytes[i] == lowest && bytes[i - 2] == lowest) return;
  }
  run_ = kernels_.paired_product;
}

void Product::run(const Block& block, std::uint8_t* scratch) const {
  const auto* starts =
      reinterpret_cast<const std::int32_t*>(block.packed + matrix_bytes()) + block.first_column;
  multiply({.rows = block.rows.data(),
            .row_count = std::ssize(block.rows),
            .steps = steps_.data(),
            .columns = block.columns,
            .a = block.a,
            .b = reinterpret_cast<const std::int8_t*>(block.packed) + block.first_column * depth(),
            .starts = starts,
            .scales = reinterpret_cast<const float*>(starts + rounded_columns()),
            .c = block.c + block.first_column,
            .narrowing = block.narrowing,
            .sums = block.sums,
            .upcoming = block.upcoming},
           scratch);
}

void Product::multiply(ProductArgs args, std::uint8_t* scratch) const {
  args.step_count = std::ssize(steps_);
  args.workspace = scratch + terms_bytes(args.row_count);
  if (!zero_point_column_.empty()) {
    ProductArgs terms = args;
    terms.columns = 1;
    terms.b = zero_point_column_.data();
    terms.starts = zeros_.data();
    args.row_terms = terms.sums = reinterpret_cast<std::int32_t*>(scratch);
    kernel_.run(terms);
  }
  run_(args);
}

}  // namespace assay::optimized::q8
