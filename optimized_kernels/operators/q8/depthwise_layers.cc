// The operators of 8-bit depthwise convolutions.

#include <cstring>
#include <numeric>

#include "optimized_kernels/microkernels/q8/elementwise.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/q8/bands.h"
#include "optimized_kernels/operators/q8/convolution.h"
#include "optimized_kernels/operators/q8/depthwise.h"
#include "optimized_kernels/operators/q8/tail.h"

namespace assay::optimized::q8 {
namespace {

Bands::Work depthwise_work(const Step& step, const Depthwise& depthwise) {
  // A tap takes about as long as this many terms of a product.
  constexpr std::int64_t kTapCost = 3;
  return {.images = step.output().shape[0],
          .rows = step.output().shape[1],
          .best_rows = depthwise.best_band_rows(),
          .cost = layer_cost(step, kTapCost * step.input(1).shape.first(3).element_count())};
}

std::optional<Operator> make_depthwise(const Step& step, const Target& target) {
  Depthwise depthwise(step, target.isa);
  Bands bands(target.threads, depthwise_work(step, depthwise));
  Operator op{.packed_inputs = {1}};
  bands.reserve(op, depthwise.staging().bytes(bands.rows()));
  const std::int64_t image_size = step.input(0).shape.from(1).element_count();
  const std::int64_t row_size = step.output().shape.from(2).element_count();
  op.run = [=, depthwise = std::move(depthwise),
            tail = Tail(step, target.isa)](const Buffers& buffers) {
    bands.for_each(buffers, [&](const Bands::Piece& piece) {
      const Staging& staging = depthwise.staging();
      const std::int64_t offset =
          (piece.image * depthwise.window().rows.output + piece.first_row) * row_size;
      std::uint8_t* const y = buffers.output<std::uint8_t>() + offset;
      staging.copy(buffers.input<std::uint8_t>(0) + piece.image * image_size,
                   staging.pad(piece.first_row, piece.rows, piece.scratch));
      depthwise.run(piece.scratch, piece.rows, y);
      tail(buffers, offset, y, piece.rows * row_size);
    });
  };
  return op;
}

/// A convolution that writes straight into the staged band of the depthwise one that reads it.
class StreamedLayers {
 public:
  StreamedLayers(const Step& first, const Step& second, const Target& target, Operator& owner)
      : convolution_(first, target.isa, layer_window(first)),
        depthwise_(second, target.isa),
        bands_(target.threads, joint_work(first, second)),
        narrowing_(narrowing_to(layer_of(first).output)),
        tail_(second, target.isa),
        lookup_(elementwise_kernels(target.isa).lookup),
        image_size_(first.input(0).shape.from(1).element_count()),
        channels_(second.output().shape[3]),
        staged_bytes_(depthwise_.staging().bytes(bands_.rows())) {
    const Staging& staging = depthwise_.staging();
    const ImageWindow& window = depthwise_.window();
    convolution_.lay_out(std::min(staging.rows_read(bands_.rows()), window.rows.input),
                         staging.columns_read(), [&](std::int64_t y, std::int64_t x) {
                           return y * staging.row_stride() +
                                  staging.column_offset(x + window.columns.padding);
                         });
    if (const Tail lookups(first, target.isa); lookups.empty()) {
      narrowing_.flip ^= staging.flip();
    } else {
      ByteTable& table = table_.emplace();
      std::iota(table.begin(), table.end(), 0);
      lookups({}, 0, table.data(), std::ssize(table));
      for (std::uint8_t& entry : table) entry ^= staging.flip();
    }
    bands_.reserve(owner, staged_bytes_ + convolution_.scratch_bytes());
    owner.first_weights = convolution_.weights();
  }

  void operator()(const Buffers& buffers) const {
    const ImageWindow& window = depthwise_.window();
    const std::int64_t row_size = window.columns.output * channels_;
    // The convolution's weights come before the second step's inputs.
    const Buffers second{buffers.inputs.subspan(1), buffers.outputs};
    bands_.for_each(buffers, [&](const Bands::Piece& piece) {
      const std::int64_t offset = (piece.image * window.rows.output + piece.first_row) * row_size;
      std::uint8_t* const y = buffers.output<std::uint8_t>() + offset;
      fill_band(piece, buffers);
      depthwise_.run(piece.scratch, piece.rows, y);
      tail_(second, offset, y, piece.rows * row_size);
    });
  }

 private:
  Bands::Work joint_work(const Step& first, const Step& second) const {
    Bands::Work work = depthwise_work(second, depthwise_);
    work.cost += layer_cost(first, first.input(1).size() / first.output().shape[3]);
    return work;
  }

  void fill_band(const Bands::Piece& piece, const Buffers& buffers) const {
    const Staging& staging = depthwise_.staging();
    const std::int64_t stride = staging.row_stride();
    const std::int64_t advance = bands_.rows() * depthwise_.window().rows.stride;
    const std::int64_t kept =
        piece.follows ? std::max<std::int64_t>(staging.rows_read(bands_.rows()) - advance, 0) : 0;
    if (kept > 0) std::memmove(piece.scratch, piece.scratch + advance * stride, kept * stride);

    const Staging::Rows rows = staging.image_rows(piece.first_row, piece.rows, piece.scratch, kept);
    if (rows.count > 0) {
      std::uint8_t* const scratch = piece.scratch + staged_bytes_;
      convolution_.stage(buffers.input<std::uint8_t>(0) + piece.image * image_size_, rows.first,
                         rows.count, scratch);
      convolution_.multiply(rows.count,
                            {.columns = channels_ / convolution_.groups(),
                             .c = rows.to,
                             .narrowing = narrowing_,
                             .upcoming = piece.is_last ? buffers.next_weights.data() : nullptr},
                            scratch);
      if (table_) lookup_(*table_, rows.to, rows.to, rows.count * stride);
    }
    staging.pad(piece.first_row, piece.rows, piece.scratch);
  }

  Convolution convolution_;
  Depthwise depthwise_;
  Bands bands_;
  Narrowing narrowing_;
  Tail tail_;
  LookupFunction lookup_;
  std::optional<ByteTable> table_;  ///< The convolution's tail, and the staging's flip.
  std::int64_t image_size_;
  std::int64_t channels_;
  std::int64_t staged_bytes_;
};

std::optional<Operator> make_streamed_layers(const Step& step, const Target& target) {
  const std::vector<Step>& parts = std::get<Parts>(step.detail).steps;
  Operator op{.packed_inputs = {1, 2}};
  op.run = StreamedLayers(parts[0], parts[1], target, op);
  return op;
}

constexpr OperatorDef kDepthwiseLayersOperators[] = {
    {"q8.DepthwiseConv2D", kByteTypes, make_depthwise},
    {"q8.StreamedDepthwise", kByteTypes, make_streamed_layers},
};

}  // namespace

OperatorFamily depthwise_layers_operators() { return kDepthwiseLayersOperators; }

}  // namespace assay::optimized::q8
