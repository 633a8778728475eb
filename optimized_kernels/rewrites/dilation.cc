// Rewrites of space-to-batch and its inverse, which converters put around a dilated convolution.

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/matrix_views.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "reference_kernels/ops/index_operands.h"

namespace assay::optimized {
namespace {

/// Takes [n, (y, i), (x, j), c] to [i, j, n, y, x, c], for images of `rank` axes.
Shape order_to_batch(int rank) {
  Shape order;
  for (int axis = 0; axis < rank; ++axis) order.push_back(2 + 2 * axis);
  order.push_back(0);
  for (int axis = 0; axis <= rank; ++axis) order.push_back(1 + 2 * axis);
  return order;
}

/// Its inverse.
Shape order_to_space(int rank) {
  Shape order = {rank};
  for (int axis = 0; axis < rank; ++axis) order = join(order, {rank + 1 + axis, axis});
  return join(order, {2 * rank + 1});
}

/// A value for each axis of an image, with one for the batch before and for the channels after.
Shape between(std::int64_t batch, const Shape& image, std::int64_t channels) {
  return join(join({batch}, image), {channels});
}

/// Spells both ops as the .tflite importer does: a Pad or a Slice, and a Transpose.
template <bool kToBatch>
std::optional<Patch> expand_batch_blocks(const Step& step, const Target&) {
  if (!step.op.starts_with(kToBatch ? "SpaceToBatch" : "BatchToSpace") ||
      step.input(0).size() == 0 || step.output().size() == 0) {
    return std::nullopt;
  }
  const auto [block, margins] = resolve_step(step, reference::resolve_batch_blocks);
  const int rank = block.rank();
  const Shape& space = (kToBatch ? step.input(0) : step.output()).shape;
  const std::int64_t channels = space.from(1 + rank).element_count();
  const Shape image = between(space[0], space.slice(1, 1 + rank), channels);
  const Shape padded = margins.padded(space.slice(1, 1 + rank));
  const Shape counts = padded / block;

  Patch patch(step);
  EdgePtr x = step.inputs[0];
  if (kToBatch) {
    Shape pairs;
    for (int axis = 0; axis < rank; ++axis) pairs = join(pairs, {counts[axis], block[axis]});
    x = patch.pad(patch.reshape(x, image), between(0, margins.before, 0),
                  between(0, margins.after, 0));
    x = patch.transpose(patch.reshape(x, between(space[0], pairs, channels)), order_to_batch(rank));
  } else {
    x = patch.reshape(x, join(block, between(space[0], counts, channels)));
    x = patch.reshape(patch.transpose(x, order_to_space(rank)),
                      between(space[0], padded, channels));
    x = patch.slice(x, between(0, margins.before, 0), image);
  }
  return patch.returning({patch.reshape(x, step.output().shape)});
}

/// Whether the step does the same to each pixel of its input 0, as a bias or an activation does.
bool is_pixelwise(const Step& step) {
  return f32::unary_of(step) ||
         (f32::binary_of(step) && !is_channels_first(step) && step.input(1).shape.rank() <= 1 &&
          step.input(0).shape == step.output().shape);
}

bool is_dense_valid_convolution(const Step& step) {
  if (!step.has(reference::kConvolution) || !f32::has_float_operands(step)) return false;
  const std::optional<ImageWindow> window = image_window(step);
  const auto is_dense = [](const SlidingAxis& axis) { return axis.stride * axis.dilation == 1; };
  return window && is_dense(window->rows) && is_dense(window->columns) &&
         step.attribute<std::string>("padding") == "VALID";
}

/// The steps from a space-to-batch to a batch-to-space, for images of one or two axes.
struct BatchedConvolution {
  const Step* pad;
  const Step* convolution;
  std::vector<const Step*> tail;  ///< Pixelwise, in order.
  Shape block;
  int flat_axis;  ///< Where the convolution gives an image of one axis a second.

  /// An image's values for the axes that the convolution has.
  Shape as_2d(const Shape& values, std::int64_t filler) const {
    return block.rank() == 2 ? values : values.with_inserted(flat_axis - 1, filler);
  }
};

std::optional<BatchedConvolution> find_batched_convolution(const Step& slice) {
  constexpr std::size_t kLongestTail = 4;
  const Shape& uncropped = slice.input(0).shape;
  const int rank = uncropped.rank() - 2;
  const auto is_transpose = [](const Step* step, const Shape& order) {
    return step != nullptr && step->op == "Transpose" && transpose_order(*step) == order;
  };
  const Step* to_space = sole_producer_behind_reshapes(slice.input(0));
  if (rank < 1 || rank > 2 || !is_transpose(to_space, order_to_space(rank))) return std::nullopt;
  const Shape& after = to_space->input(0).shape;
  BatchedConvolution found{.block = after.first(rank)};
  const Step* step = sole_producer_behind_reshapes(to_space->input(0));
  while (step != nullptr && found.tail.size() < kLongestTail && is_pixelwise(*step) &&
         step->output().shape.rank() > 0 && step->output().shape.back() == after.back()) {
    found.tail.insert(found.tail.begin(), step);
    step = sole_producer_behind_reshapes(step->input(0));
  }
  if (step == nullptr || !is_dense_valid_convolution(*step)) return std::nullopt;
  found.convolution = step;
  found.flat_axis = step->input(0).shape[1] == 1 ? 1 : 2;
  const Step* to_batch = producer_behind_reshapes(step->input(0));
  if (!is_transpose(to_batch, order_to_batch(rank))) return std::nullopt;
  const Shape& before = to_batch->output().shape;
  found.pad = producer_behind_reshapes(to_batch->input(0));

  // Both are [block, batch, counts, channels], and the reshapes must have kept those apart.
  const auto counts = [&](const Shape& blocks) { return blocks.slice(rank + 1, 2 * rank + 1); };
  const auto in_space = [&](const Shape& blocks) {
    return between(blocks[rank], counts(blocks) * found.block, blocks.back());
  };
  const auto in_batch = [&](const Shape& blocks) {
    return between(blocks.first(rank + 1).element_count(), found.as_2d(counts(blocks), 1),
                   blocks.back());
  };
  if (found.pad == nullptr || found.pad->op != "Pad" || found.pad->input(0).size() == 0 ||
      before.first(rank + 1) != after.first(rank + 1) ||
      found.pad->output().shape != in_space(before) || step->input(0).shape != in_batch(before) ||
      step->output().shape != in_batch(after) || uncropped != in_space(after)) {
    return std::nullopt;
  }
  return found;
}

/// What the Slice crops need not be padded, so it mostly goes too.
std::optional<Patch> restore_dilation(const Step& step, const Target&) {
  if (step.op != "Slice" || !step.input(1).constant || step.output().size() == 0) {
    return std::nullopt;
  }
  const std::optional<BatchedConvolution> found = find_batched_convolution(step);
  if (!found) return std::nullopt;
  const int rank = step.output().shape.rank();
  const Shape amounts = constant_integers(*found->pad, 1);
  Shape before = Shape::filled(rank, 0), after = before, begin = constant_integers(step, 1);
  const Shape cropped_after = step.input(0).shape - step.output().shape - begin;
  for (int axis = 0; axis < rank; ++axis) {
    before[axis] = amounts[2 * axis];
    after[axis] = amounts[2 * axis + 1];
    if (axis == 0 || axis == rank - 1) continue;
    const std::int64_t unneeded = std::min(before[axis], begin[axis]);
    before[axis] -= unneeded;
    begin[axis] -= unneeded;
    after[axis] -= std::min(after[axis], cropped_after[axis]);
  }

  const auto as_4d = [&](const Shape& values, std::int64_t filler) {
    return between(values[0], found->as_2d(values.slice(1, rank - 1), filler), values.back());
  };
  Patch patch(step);
  const EdgePtr& x = found->pad->inputs[0];
  const Step& convolution = *found->convolution;
  const Shape dilations = between(1, found->as_2d(found->block, 1), 1);
  Attributes attributes = convolution.attributes;
  attributes.set("dilations", std::vector(dilations.begin(), dilations.end()));
  const EdgePtr padded =
      patch.pad(patch.reshape(x, as_4d(x->shape, 1)), as_4d(before, 0), as_4d(after, 0));
  EdgePtr y = patch.add(convolution.op, {padded, convolution.inputs[1]}, std::move(attributes));
  for (const Step* later : found->tail) {
    std::vector<EdgePtr> inputs = later->inputs;
    inputs[0] = y;
    y = patch.add(later->op, std::move(inputs), later->attributes);
  }
  const Shape size = as_4d(step.output().shape, 1);
  if (y->shape != size) y = patch.slice(y, as_4d(begin, 0), size);
  return patch.returning({patch.reshape(y, step.output().shape)});
}

constexpr Rewrite kDilationRewrites[] = {
    {"expand_space_to_batch",
     Stage::kExpand,
     expand_batch_blocks<true>,
     {.ops = {"SpaceToBatch", "SpaceToBatchND"}}},
    {"expand_batch_to_space",
     Stage::kExpand,
     expand_batch_blocks<false>,
     {.ops = {"BatchToSpace", "BatchToSpaceND"}}},
    {"restore_dilation", Stage::kExpand, restore_dilation},
};

}  // namespace

std::span<const Rewrite> dilation_rewrites() { return kDilationRewrites; }

}  // namespace assay::optimized
