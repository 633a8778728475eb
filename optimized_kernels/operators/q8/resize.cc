#include "optimized_kernels/microkernels/q8/resize.h"

#include <cmath>

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/q8/grid_coding.h"
#include "optimized_kernels/operators/q8/ranges.h"

namespace assay::optimized::q8 {
namespace {

/// One for each output along an axis whose inputs are `stride` apart.
std::vector<PixelBlend> pixel_blends(const reference::ResizeAxis& axis, std::int64_t stride) {
  std::vector<PixelBlend> blends;
  for (std::int64_t i = 0; i < axis.output_size; ++i) {
    const auto [lower, upper, fraction] = reference::neighbours_of(axis.source(i), axis.input_size);
    const double weight = std::min<double>(std::round(fraction * 0x1p15), INT16_MAX);
    blends.push_back({lower * stride, upper * stride, static_cast<std::int16_t>(weight)});
  }
  return blends;
}

/// Blends whole rows. Each thread keeps the last two that it has brought to the output's width.
class BilinearResize {
 public:
  BilinearResize(const Step& step, const Target& target, Operator& op)
      : kernels_(resize_kernels(target.isa)),
        coding_(coding_of(std::get<Grids>(step.detail).output)),
        threads_(target.threads),
        x_(step.input(0).shape),
        y_(step.output().shape),
        rows_(pixel_blends(resize_axis(step, 1), 1)),
        columns_(pixel_blends(resize_axis(step, 2), x_[3])),
        row_room_(round_up(std::max(x_[2], y_[2]) * x_[3] + kFineSlack, kCacheLine)),
        rooms_at_(op.reserve<std::int16_t>(3 * row_room_ *
                                           std::min<std::int64_t>(threads_, y_[0] * y_[1]))) {}

  void operator()(const Buffers& buffers) const {
    parallel_for_shared_ranges(threads_, y_[0] * y_[1], y_[2] * y_[3],
                               [&](std::int64_t begin, std::int64_t end, int share) {
                                 run_rows(buffers, begin, end, share);
                               });
  }

 private:
  void run_rows(const Buffers& buffers, std::int64_t begin, std::int64_t end, int share) const {
    std::int16_t* refined = buffers.scratch_at<std::int16_t>(rooms_at_) + 3 * row_room_ * share;
    const std::int64_t x_row = x_[2] * x_[3], y_row = y_[2] * y_[3];
    std::array<std::int64_t, 2> kept = {-1, -1};
    const auto stretched = [&](std::int64_t row) {
      std::int16_t* room = refined + (1 + row % 2) * row_room_;
      if (std::exchange(kept[row % 2], row) != row) {
        kernels_.refine(buffers.input<std::uint8_t>(0) + row * x_row, refined, x_row, coding_);
        kernels_.blend_pixels(columns_, x_[3], refined, room);
      }
      return room;
    };
    for_each_group(begin, end, y_[1], [&](std::int64_t image, std::int64_t first, std::int64_t n) {
      for (std::int64_t row = first; row < first + n; ++row) {
        const auto [lower, upper, weight] = rows_[row];
        kernels_.blend_rows(stretched(image * x_[1] + lower), stretched(image * x_[1] + upper),
                            weight, buffers.output<std::uint8_t>() + (image * y_[1] + row) * y_row,
                            y_row, coding_);
      }
    });
  }

  ResizeKernels kernels_;
  Coding coding_;
  int threads_;
  Shape x_;
  Shape y_;
  std::vector<PixelBlend> rows_;
  std::vector<PixelBlend> columns_;
  std::int64_t row_room_;
  std::size_t rooms_at_;
};

/// It has the attributes of a ResizeBilinear, and one grid for both sides.
std::optional<Operator> make_bilinear_resize(const Step& step, const Target& target) {
  Operator op;
  op.run = BilinearResize(step, target, op);
  return op;
}

constexpr OperatorDef kResizeOperators[] = {
    {"q8.ResizeBilinear", kByteTypes, make_bilinear_resize},
};

}  // namespace

OperatorFamily resize_operators() { return kResizeOperators; }

}  // namespace assay::optimized::q8
