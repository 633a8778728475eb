// Pools, means, sums and softmax.

#include <algorithm>

#include "optimized_kernels/microkernels/q8/reduce.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/q8/grid_coding.h"
#include "optimized_kernels/operators/q8/ranges.h"

namespace assay::optimized::q8 {
namespace {

/// From a step of x to one of y, in a mean of `terms`.
Averaging averaging_of(const Step& step, std::int64_t terms) {
  const auto* grids = std::get_if<Grids>(&step.detail);
  if (grids == nullptr) return {coding_of(step.output().dtype), coding_of(step.output().dtype)};
  const double factor = double{grids->inputs[0].scale} / grids->output.scale / double(terms);
  // Beyond these bounds, every sum comes to 0 or every other one saturates.
  return {coding_of(grids->inputs[0]), coding_of(grids->output),
          static_cast<float>(std::clamp(factor, 0x1p-40, 512.0))};
}

/// Neighbouring outputs along an axis, whose windows have as many taps in the image.
struct PoolStretch {
  std::int64_t first_output;
  std::int64_t outputs;
  std::int64_t first_input;
  std::int64_t taps;
};

/// Nothing if a window misses the image.
std::optional<std::vector<PoolStretch>> pool_stretches(const SlidingAxis& axis, bool joins) {
  std::vector<PoolStretch> stretches;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const std::int64_t start = i * axis.stride - axis.padding;
    const std::int64_t first = std::max<std::int64_t>(start, 0);
    const std::int64_t taps = std::min(start + axis.taps, axis.input) - first;
    if (taps <= 0) return std::nullopt;
    if (joins && i > 0 && taps == axis.taps && stretches.back().taps == taps) {
      ++stretches.back().outputs;
    } else {
      stretches.push_back({i, 1, first, taps});
    }
  }
  return stretches;
}

Operator pool_operator(const Step& step, const Target& target, const ImageWindow& window,
                       PoolFunction kernel) {
  const std::int64_t channels = step.output().shape[3], row_size = window.columns.input * channels;
  return {.run = [=, rows = pool_stretches(window.rows, false).value(),
                  columns = pool_stretches(window.columns, true).value(),
                  whole = averaging_of(step, 1), threads = target.threads,
                  batch = step.output().shape[0]](const Buffers& buffers) {
    const auto run_rows = [&](std::int64_t image, std::int64_t first, std::int64_t count) {
      for (const PoolStretch& row : std::span(rows).subspan(first, count)) {
        const std::uint8_t* x = buffers.input<std::uint8_t>(0) +
                                (image * window.rows.input + row.first_input) * row_size;
        std::uint8_t* y =
            buffers.output<std::uint8_t>() +
            (image * window.rows.output + row.first_output) * window.columns.output * channels;
        for (const PoolStretch& stretch : columns) {
          Averaging part = whole;
          part.factor /= static_cast<float>(row.taps * stretch.taps);
          kernel({stretch.outputs, row.taps, stretch.taps, channels,
                  x + stretch.first_input * channels, window.columns.stride * channels, row_size,
                  channels, y + stretch.first_output * channels, channels},
                 part);
        }
      }
    };
    parallel_for(threads, batch * window.rows.output, window.columns.output * channels,
                 [&](std::int64_t begin, std::int64_t end) {
                   for_each_group(begin, end, window.rows.output, run_rows);
                 });
  }};
}

std::optional<Operator> make_max_pool(const Step& step, const Target& target) {
  const std::optional<ImageWindow> window = image_window(step);
  if (!window || !pool_stretches(window->rows, false) || !pool_stretches(window->columns, false)) {
    return std::nullopt;
  }
  return pool_operator(step, target, *window, reduction_kernels(target.isa).largest);
}

/// It has the attributes of an AvgPool, and one scale for both sides.
std::optional<Operator> make_average_pool(const Step& step, const Target& target) {
  Step alike{.op = "AvgPool", .attributes = step.attributes, .traits = reference::kPool};
  alike.inputs = {std::make_shared<Edge>(Edge{step.name, DType::kFloat32, step.input(0).shape})};
  return pool_operator(step, target, image_window(alike).value(),
                       reduction_kernels(target.isa).average);
}

/// Reduces the middle axis of an [outer, length, inner] array.
template <bool kDivides>
std::optional<Operator> make_middle_sum(const Step& step, const Target& target) {
  const Shape& shape = step.input(0).shape;
  const std::int64_t outer = shape[0], length = shape[1], inner = shape[2];
  return Operator{.run = [=, f = averaging_of(step, kDivides ? length : 1),
                          kernels = reduction_kernels(target.isa),
                          threads = target.threads](const Buffers& buffers) {
    const std::uint8_t* x = buffers.input<std::uint8_t>(0);
    std::uint8_t* y = buffers.output<std::uint8_t>();
    if (inner == 1) {
      return parallel_for(
          threads, outer, divide_up(length, 4), [&](std::int64_t begin, std::int64_t end) {
            kernels.average_rows(x + begin * length, y + begin, end - begin, length, f);
          });
    }
    constexpr std::int64_t kLine = kCacheLine;
    const std::int64_t lines = divide_up(inner, kLine);
    const auto run_lines = [&](std::int64_t i, std::int64_t line, std::int64_t count) {
      const std::int64_t first = line * kLine;
      kernels.average({1, 1, length, std::min(count * kLine, inner - first),
                       x + i * length * inner + first, 0, 0, inner, y + i * inner + first, 0},
                      f);
    };
    parallel_for(threads, outer * lines, length * kLine / 4,
                 [&](std::int64_t begin, std::int64_t end) {
                   for_each_group(begin, end, lines, run_lines);
                 });
  }};
}

/// Its input is multiplied by the attribute `sharpness` first.
std::optional<Operator> make_softmax(const Step& step, const Target& target) {
  const auto& grids = std::get<Grids>(step.detail);
  const std::int64_t length = step.output().shape.back(), rows = step.output().size() / length;
  const std::int64_t room = round_up(2 * length, kCacheLine);
  Operator op{.in_place = {0}};
  op.run =
      [=, kernel = reduction_kernels(target.isa).softmax, threads = target.threads,
       decay = Decay(double{grids.inputs[0].scale} * step.attribute<float>("sharpness"),
                     coding_of(grids.inputs[0])),
       f = Averaging{coding_of(grids.inputs[0]), coding_of(grids.output), 1 / grids.output.scale},
       terms_at = op.reserve<float>(room * std::min<std::int64_t>(target.threads, rows))](
          const Buffers& buffers) {
        parallel_for_shared_ranges(
            threads, rows, 2 * length, [&](std::int64_t begin, std::int64_t end, int share) {
              kernel({end - begin, length, buffers.input<std::uint8_t>(0) + begin * length,
                      buffers.output<std::uint8_t>() + begin * length,
                      buffers.scratch_at<float>(terms_at) + share * room},
                     decay, f);
            });
      };
  return op;
}

constexpr OperatorDef kReductionOperators[] = {
    {"MaxPool", kByteTypes, make_max_pool},         {"q8.AvgPool", kByteTypes, make_average_pool},
    {"q8.Mean", kByteTypes, make_middle_sum<true>}, {"q8.Softmax", kByteTypes, make_softmax},
    {"q8.Sum", kByteTypes, make_middle_sum<false>},
};

}  // namespace

OperatorFamily reduction_operators() { return kReductionOperators; }

}  // namespace assay::optimized::q8
