// The product of two 8-bit tensors, where B is not one constant matrix.

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/q8/bands.h"
#include "optimized_kernels/operators/q8/product.h"
#include "optimized_kernels/operators/q8/staging.h"
#include "optimized_kernels/operators/q8/tail.h"

namespace assay::optimized::q8 {
namespace {

/// B is packed in each run, by each thread that has rows for it.
std::optional<Operator> make_batch_matmul(const Step& step, const Target& target) {
  const Shape& shape = step.output().shape;
  const Shape batch = shape.first(shape.rank() - 2);
  const std::int64_t rows = shape.last(2)[0];
  const std::int64_t columns = shape.back();
  const std::int64_t depth = step.input(0).shape.back();
  std::vector<std::int64_t> offsets[2];
  for (int side = 0; side < 2; ++side) {
    const Shape& operand = step.input(side).shape;
    const Shape strides = broadcast_strides(operand.first(operand.rank() - 2), batch);
    for_each_index(batch, [&](const Index& i) {
      offsets[side].push_back(dot(i, strides) * operand.last(2).element_count());
    });
  }

  const QuantizedLayer& layer = layer_of(step);
  const Product product(target.isa, layer, {{0, depth}}, columns);
  const Staging staging(product.kernel().form, layer.input,
                        {{rows, rows, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}}, depth);
  constexpr std::int64_t kBandBytes = 64 << 10;
  Bands bands(target.threads, {.images = batch.element_count(),
                               .rows = rows,
                               .best_rows = kBandBytes / depth + kTileRowUnit,
                               .cost = layer_cost(step, depth),
                               .row_unit = kTileRowUnit});
  std::vector<ProductRow> table;
  for (std::int64_t i = 0; i < bands.rows(); ++i) {
    table.push_back({static_cast<std::int32_t>(i * staging.row_stride()),
                     static_cast<std::int32_t>(i * columns)});
  }
  const bool is_turned = step.attribute<bool>("adj_y");
  Operator op;
  bands.reserve(op, product.packed_bytes() + staging.bytes(bands.rows()) +
                        product.scratch_bytes(bands.rows()));
  op.run = [=, tail = Tail(step, target.isa),
            narrowing = narrowing_to(layer.output)](const Buffers& buffers) {
    bands.for_each(buffers, [&](const Bands::Piece& piece) {
      std::uint8_t* const packed = piece.scratch;
      std::uint8_t* const staged = packed + product.packed_bytes();
      std::uint8_t* const scratch = staged + staging.bytes(bands.rows());
      if (piece.is_new_image) {
        product.pack({buffers.input<std::uint8_t>(1) + offsets[1][piece.image],
                      is_turned ? 1 : columns, is_turned ? depth : 1},
                     packed, scratch);
      }
      staging.copy(buffers.input<std::uint8_t>(0) + offsets[0][piece.image],
                   {piece.first_row, piece.rows, staged});
      const std::int64_t offset = (piece.image * rows + piece.first_row) * columns;
      std::uint8_t* const y = buffers.output<std::uint8_t>() + offset;
      product.run({staged, std::span(table).first(piece.rows), packed, 0, columns, y, narrowing},
                  scratch);
      tail(buffers, offset, y, piece.rows * columns);
    });
  };
  return op;
}

constexpr OperatorDef kBatchMatmulOperators[] = {
    {"q8.BatchMatMul", kByteTypes, make_batch_matmul},
};

}  // namespace

OperatorFamily batch_matmul_operators() { return kBatchMatmulOperators; }

}  // namespace assay::optimized::q8
