// Ops that rearrange elements in a way that is fixed when the plan is made.

#include "base/fail.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/movement/strided_copy.h"

namespace assay::optimized {
namespace {

struct Move {
  int input;
  int output;
  StridedCopy copy;
};

Operator run_moves(std::vector<Move> moves) {
  return {.run = [moves = std::move(moves)](const Buffers& buffers) {
    for (const Move& move : moves)
      move.copy(buffers.inputs[move.input], buffers.outputs[move.output]);
  }};
}

bool is_contiguous(const Block& block) {
  const Shape dense = block.shape.strides();
  for (int axis = 0; axis < dense.rank(); ++axis) {
    if (block.shape[axis] > 1 && block.view.strides[axis] != dense[axis]) return false;
  }
  return true;
}

/// Fills the output, taken as a dense `block`, from a view of one input.
Operator copy_block(const Step& step, const Target& target, const Block& block, int input = 0) {
  const bool is_whole = input == 0 && step.input(0).size() == step.output().size() &&
                        block.view.strides == block.shape.strides();
  if (is_whole) return {};
  return run_moves(
      {{input,
        0,
        {target, step.output().dtype, block.shape, block.view, {block.shape.strides()}}}});
}

std::optional<Operator> make_alias(const Step&, const Target&) { return Operator{}; }

/// Reads the input as `shape`, and reorders those axes.
Operator permute(const Step& step, const Target& target, const Shape& shape, const Shape& order) {
  return run_moves({{0, 0, transposing_copy(target, step.output().dtype, shape, order)}});
}

std::optional<Operator> make_transpose(const Step& step, const Target& target) {
  Shape order = constant_integers(step, 1);
  for (std::int64_t& axis : order) axis = wrap_axis(axis, order.rank());
  return permute(step, target, step.input(0).shape, order);
}

std::optional<Operator> make_depth_to_space(const Step& step, const Target& target) {
  if (is_channels_first(step)) return std::nullopt;
  const std::int64_t block = step.attribute<std::int64_t>("block_size");
  const Shape& x = step.input(0).shape;
  return permute(step, target, {x[0] * x[1], x[2], block, x[3] / block}, {0, 2, 1, 3});
}

std::optional<Operator> make_space_to_depth(const Step& step, const Target& target) {
  if (is_channels_first(step)) return std::nullopt;
  const std::int64_t block = step.attribute<std::int64_t>("block_size");
  const Shape& y = step.output().shape;
  return permute(step, target, {y[0] * y[1], block, y[2], y[3] / block}, {0, 2, 1, 3});
}

Operator fixed_slice(const Step& step, const Target& target, const Block& block) {
  Operator op = copy_block(step, target, block);
  if (is_contiguous(block)) {
    op.stretches = {0, {block.view.offset * element_size(step.output().dtype)}};
  }
  return op;
}

std::optional<Operator> make_strided_slice(const Step& step, const Target& target) {
  return fixed_slice(step, target, strided_slice_block(step));
}

/// A Slice whose `begin` comes with each run, and decides no shape.
template <class IndexType>
Operator moving_slice(const Step& step, const Target& target) {
  const Shape& shape = step.input(0).shape;
  const Shape& size = step.output().shape;
  const StridedCopy copy(target, step.output().dtype, size, {shape.strides()}, {size.strides()});
  return {.run = [=, bytes = element_size(step.output().dtype)](const Buffers& buffers) {
    std::int64_t offset = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const std::int64_t begin = buffers.input<IndexType>(1)[axis];
      require(0 <= begin && begin <= shape[axis] - size[axis],
              "a slice of size {} at {} does not fit in axis {} of {}", size[axis], begin, axis,
              shape);
      offset = offset * shape[axis] + begin;
    }
    copy(buffers.inputs[0] + offset * bytes, buffers.outputs[0]);
  }};
}

std::optional<Operator> make_slice(const Step& step, const Target& target) {
  const Edge& begin = step.input(1);
  if (begin.constant) return fixed_slice(step, target, slice_block(step));
  if (begin.shape != Shape{step.input(0).shape.rank()}) return std::nullopt;
  return begin.dtype == DType::kInt32 ? moving_slice<std::int32_t>(step, target)
                                      : moving_slice<std::int64_t>(step, target);
}

std::optional<Operator> make_reverse(const Step& step, const Target& target) {
  const Shape& shape = step.output().shape;
  if (shape.rank() == 0) return make_alias(step, target);  // Whatever axes are listed.
  View view{shape.strides()};
  for (const std::int64_t listed : constant_integers(step, 1)) {
    const int axis = wrap_axis(listed, shape.rank());
    view.offset += (shape[axis] - 1) * view.strides[axis];
    view.strides[axis] *= -1;
  }
  return copy_block(step, target, {shape, view});
}

std::optional<Operator> make_tile(const Step& step, const Target& target) {
  const Shape& shape = step.input(0).shape;
  const Shape strides = shape.strides();
  Block block;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    block.shape = join(block.shape, {step.output().shape[axis] / shape[axis], shape[axis]});
    block.view.strides = join(block.view.strides, {0, strides[axis]});
  }
  return copy_block(step, target, block);
}

template <int kInput>
std::optional<Operator> make_broadcast(const Step& step, const Target& target) {
  const Shape& shape = step.output().shape;
  const Edge& input = step.input(kInput);
  const Shape strides =
      input.size() == 1 ? Shape::filled(shape.rank(), 0) : broadcast_strides(input.shape, shape);
  return copy_block(step, target, {shape, {strides}}, kInput);
}

/// Where a pad's input starts in its output.
Index padded_corner(const Step& step) {
  const Shape paddings = constant_integers(step, 1);
  Index corner;
  for (int i = 0; i < paddings.rank(); i += 2) corner.push_back(paddings[i]);
  return corner;
}

/// Copies the input, and then mirrors what is filled so far along each axis in turn.
std::optional<Operator> make_mirror_pad(const Step& step, const Target& target) {
  const Edge& output = step.output();
  const std::int64_t skipped = step.attribute<std::string>("mode") == "REFLECT" ? 1 : 0;
  Shape filled = step.input(0).shape;
  Index corner = padded_corner(step);
  const StridedCopy interior(target, output.dtype, filled, {filled.strides()},
                             view_from(output.shape, corner));
  std::vector<StridedCopy> margins;
  for (int axis = filled.rank() - 1; axis >= 0; --axis) {
    const auto mirror = [&](std::int64_t source, std::int64_t begin, std::int64_t end) {
      if (begin == end) return;
      View backwards = view_from(output.shape, corner.with(axis, source));
      backwards.strides[axis] *= -1;
      margins.emplace_back(target, output.dtype, filled.with(axis, end - begin), backwards,
                           view_from(output.shape, corner.with(axis, begin)));
    };
    const std::int64_t end = corner[axis] + filled[axis];
    mirror(2 * corner[axis] - 1 + skipped, 0, corner[axis]);
    mirror(end - 1 - skipped, end, output.shape[axis]);
    filled[axis] = output.shape[axis];
    corner[axis] = 0;
  }
  return Operator{.run = [=](const Buffers& buffers) {
    interior(buffers.inputs[0], buffers.outputs[0]);
    for (const StridedCopy& margin : margins) margin(buffers.outputs[0], buffers.outputs[0]);
  }};
}

std::optional<Operator> make_pad(const Step& step, const Target& target) {
  if (step.input(0).shape == step.output().shape) return make_alias(step, target);
  const PaddingCopy pad(target, step.output().dtype, step.input(0).shape, padded_corner(step),
                        step.output().shape);
  return Operator{.run = [pad](const Buffers& buffers) {
    pad(buffers.inputs[0], buffers.inputs.size() > 2 ? buffers.inputs[2] : nullptr,
        buffers.outputs[0]);
  }};
}

/// Lays the `count` inputs from `first` side by side along `axis` of the output.
Operator join_parts(const Step& step, const Target& target, int first, int count,
                    std::int64_t axis) {
  const Edge& whole = step.output();
  const std::int64_t rows = whole.shape.first(wrap_axis(axis, whole.shape.rank())).element_count();
  std::vector<Move> moves;
  View to{{whole.size() / rows, 1}};
  for (int input = first; input < first + count; ++input) {
    const Shape part = {rows, step.input(input).size() / rows};
    moves.push_back({input, 0, {target, whole.dtype, part, {part.strides()}, to}});
    to.offset += part[1];
  }
  return run_moves(std::move(moves));
}

/// Cuts input `input` into the outputs along `axis`.
Operator cut_parts(const Step& step, const Target& target, int input, std::int64_t axis) {
  const Edge& whole = step.input(input);
  const std::int64_t rows = whole.shape.first(wrap_axis(axis, whole.shape.rank())).element_count();
  std::vector<Move> moves;
  View from{{whole.size() / rows, 1}};
  Operator::Stretches stretches{input};
  for (int output = 0; output < std::ssize(step.outputs); ++output) {
    const Shape part = {rows, step.output(output).size() / rows};
    moves.push_back({input, output, {target, whole.dtype, part, from, {part.strides()}}});
    stretches.byte_offsets.push_back(from.offset * element_size(whole.dtype));
    from.offset += part[1];
  }
  Operator op = run_moves(std::move(moves));
  if (rows == 1) op.stretches = std::move(stretches);
  return op;
}

template <bool kAxisFirst>
std::optional<Operator> make_concat(const Step& step, const Target& target) {
  const int count = static_cast<int>(step.inputs.size()) - 1;
  const std::int64_t axis = constant_integers(step, kAxisFirst ? 0 : count)[0];
  return join_parts(step, target, kAxisFirst ? 1 : 0, count, axis);
}

std::optional<Operator> make_pack(const Step& step, const Target& target) {
  return join_parts(step, target, 0, static_cast<int>(step.inputs.size()),
                    step.attribute<std::int64_t>("axis"));
}

template <int kValue, int kAxis>
std::optional<Operator> make_split(const Step& step, const Target& target) {
  return cut_parts(step, target, kValue, constant_integers(step, kAxis)[0]);
}

std::optional<Operator> make_unpack(const Step& step, const Target& target) {
  return cut_parts(step, target, 0, step.attribute<std::int64_t>("axis"));
}

constexpr OperatorDef kMovementOperators[] = {
    {"BroadcastTo", kFixedSizeTypes, make_broadcast<0>},
    {"Concat", kFixedSizeTypes, make_concat<true>},
    {"ConcatV2", kFixedSizeTypes, make_concat<false>},
    {.op = "DepthToSpace",
     .types = kFixedSizeTypes,
     .make = make_depth_to_space,
     .needs_channels_last = true},
    {"EnsureShape", kFixedSizeTypes, make_alias},
    {"ExpandDims", kFixedSizeTypes, make_alias},
    {"Fill", kFixedSizeTypes, make_broadcast<1>},
    {"MirrorPad", kFixedSizeTypes, make_mirror_pad},
    {"Pack", kFixedSizeTypes, make_pack},
    {"Pad", kFixedSizeTypes, make_pad},
    {"PadV2", kFixedSizeTypes, make_pad},
    {"Reshape", kFixedSizeTypes, make_alias},
    {"ReverseV2", kFixedSizeTypes, make_reverse},
    {.op = "Slice", .types = kFixedSizeTypes, .make = make_slice, .runs_when_empty = true},
    {.op = "SpaceToDepth",
     .types = kFixedSizeTypes,
     .make = make_space_to_depth,
     .needs_channels_last = true},
    {"Split", kFixedSizeTypes, make_split<1, 0>},
    {"SplitV", kFixedSizeTypes, make_split<0, 2>},
    {"Squeeze", kFixedSizeTypes, make_alias},
    {"StridedSlice", kFixedSizeTypes, make_strided_slice},
    {"Tile", kFixedSizeTypes, make_tile},
    {"Transpose", kFixedSizeTypes, make_transpose},
    {"Unpack", kFixedSizeTypes, make_unpack},
};

}  // namespace

OperatorFamily movement_operators() { return kMovementOperators; }

}  // namespace assay::optimized
