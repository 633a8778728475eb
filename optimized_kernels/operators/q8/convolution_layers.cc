// The operators of 8-bit and hybrid convolutions, which fully connected layers are too.

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/q8/bands.h"
#include "optimized_kernels/operators/q8/convolution.h"
#include "optimized_kernels/operators/q8/tail.h"

namespace assay::optimized::q8 {
namespace {

/// How a convolution's rows are cut. With few pixels for its weights, threads share the columns.
Bands::Work convolution_work(const Step& step, const ImageWindow& window,
                             const Convolution& convolution) {
  const std::int64_t channels = step.output().shape[3];
  const std::int64_t pixels = step.output().size() / channels;
  const std::int64_t terms = step.input(1).size() / channels;
  const bool shares_columns =
      convolution.groups() == 1 && step.input(1).size() > 2 * step.input(0).size();
  return {.images = pixels / (window.rows.output * window.columns.output),
          .rows = window.rows.output,
          .best_rows = convolution.best_band_rows(),
          .cost = layer_cost(step, terms) + step.input(1).size() / 16,
          .most_blocks =
              shares_columns ? divide_up(channels, convolution.product().kernel().panel_width) : 1,
          .row_unit = window.columns.output == 1 ? kTileRowUnit : 1};
}

std::optional<Operator> make_convolution(const Step& step, const Target& target) {
  const ImageWindow window = running_window(step);
  const std::int64_t width = window.columns.output;
  const std::int64_t channels = step.output().shape[3];
  Convolution convolution(step, target.isa, window);
  Bands bands(target.threads, convolution_work(step, window, convolution));
  convolution.lay_out(bands.rows(), width,
                      [&](std::int64_t y, std::int64_t x) { return (y * width + x) * channels; });

  Operator op{.packed_inputs = {1}, .first_weights = convolution.weights()};
  bands.reserve(op, convolution.scratch_bytes());
  const std::int64_t image_size = window.rows.input * window.columns.input * step.input(0).shape[3];
  const std::int64_t columns = channels / convolution.groups();
  const std::int64_t panel = convolution.product().kernel().panel_width;
  std::vector<std::int64_t> block_starts;
  for (std::int64_t block = 0; block <= bands.blocks(); ++block) {
    block_starts.push_back(
        std::min(columns, part_start(divide_up(columns, panel), bands.blocks(), block) * panel));
  }
  op.run = [=, convolution = std::move(convolution), tail = Tail(step, target.isa),
            narrowing = narrowing_to(layer_of(step).output)](const Buffers& buffers) {
    bands.for_each(buffers, [&](const Bands::Piece& piece) {
      const std::int64_t first = block_starts[piece.block];
      const std::int64_t end = block_starts[piece.block + 1];
      const std::int64_t offset =
          (piece.image * window.rows.output + piece.first_row) * width * channels;
      const std::int64_t size = piece.rows * width * channels;
      std::uint8_t* const y = buffers.output<std::uint8_t>() + offset;
      const std::byte* const next_block =
          convolution.weights().data() + (end < columns ? end * convolution.product().depth() : 0);
      if (piece.is_new_band) {
        convolution.stage(buffers.input<std::uint8_t>(0) + piece.image * image_size,
                          piece.first_row, piece.rows, piece.scratch);
      }
      convolution.multiply(piece.rows,
                           {.first_column = first,
                            .columns = end - first,
                            .c = y,
                            .narrowing = narrowing,
                            .upcoming = piece.is_last ? buffers.next_weights.data() : next_block},
                           piece.scratch);
      if (bands.blocks() == 1) return tail(buffers, offset, y, size);
      for (std::int64_t at = first; at < size && !tail.empty(); at += channels) {
        tail(buffers, offset + at, y + at, end - first);
      }
    });
  };
  return op;
}

std::optional<Operator> make_hybrid_convolution(const Step& step, const Target& target) {
  const ImageWindow window = running_window(step);
  const std::int64_t width = window.columns.output;
  const std::int64_t channels = step.output().shape[3];
  Convolution convolution(step, target.isa, window);
  Bands::Work work = convolution_work(step, window, convolution);
  work.most_blocks = 1;
  Bands bands(target.threads, work);
  convolution.lay_out(bands.rows(), width, [](std::int64_t, std::int64_t) { return 0; });

  // Each image has its own step, or each pixel if the layer is pointwise.
  const bool is_per_pixel = is_pointwise(window);
  const std::int64_t image_size = window.rows.input * window.columns.input * step.input(0).shape[3];
  const std::int64_t group_size = is_per_pixel ? step.input(0).shape[3] : image_size;
  const std::int64_t groups = step.input(0).size() / group_size;
  const std::int64_t stride = convolution.product().rounded_columns();
  Operator op{.packed_inputs = {1}, .first_weights = convolution.weights()};
  const std::size_t bytes_offset = op.reserve<std::uint8_t>(step.input(0).size());
  const std::size_t steps_offset = op.reserve<float>(groups);
  const std::int64_t sums_offset = convolution.scratch_bytes();
  bands.reserve(op, sums_offset + (bands.rows() * width + kMostTileRows) * stride * 4);
  op.run = [=, convolution = std::move(convolution), kernels = layer_kernels(target.isa).hybrid,
            scales = layer_of(step).multipliers, threads = target.threads](const Buffers& buffers) {
    auto* const bytes = buffers.scratch_at<std::uint8_t>(bytes_offset);
    auto* const steps = buffers.scratch_at<float>(steps_offset);
    parallel_for(threads, groups, group_size, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        steps[i] = kernels.quantize(buffers.input<float>(0) + i * group_size, group_size,
                                    bytes + i * group_size);
      }
    });
    bands.for_each(buffers, [&](const Bands::Piece& piece) {
      auto* const sums = reinterpret_cast<std::int32_t*>(piece.scratch + sums_offset);
      convolution.stage(bytes + piece.image * image_size, piece.first_row, piece.rows,
                        piece.scratch);
      convolution.multiply(piece.rows, {.columns = channels, .sums = sums}, piece.scratch);
      const std::int64_t first = (piece.image * window.rows.output + piece.first_row) * width;
      for (std::int64_t i = 0; i < piece.rows * width; ++i) {
        kernels.rescale(sums + i * stride, scales.data(),
                        steps[is_per_pixel ? first + i : piece.image], channels,
                        buffers.output<float>() + (first + i) * channels);
      }
    });
  };
  return op;
}

constexpr OperatorDef kConvolutionLayersOperators[] = {
    {"q8.Conv2D", kByteTypes, make_convolution},
    {"q8.HybridConv2D", DType::kFloat32, make_hybrid_convolution},
};

}  // namespace

OperatorFamily convolution_layers_operators() { return kConvolutionLayersOperators; }

}  // namespace assay::optimized::q8
