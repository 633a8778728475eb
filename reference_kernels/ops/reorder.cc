// Ops that keep every element, in another order.

#include <algorithm>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/movement.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/index_operands.h"
#include "reference_kernels/ops/slice_spec.h"

namespace assay::reference {
namespace {

Shapes infer_transpose(const Operands& in) { return {permute(in.shape(0), read_permutation(in))}; }

void eval_transpose(Call& call) {
  call.set_output(0, transpose(call.input(0), read_permutation(call)));
}

void eval_conjugate_transpose(Call& call) {
  call.set_output(0, transpose(conjugate(Term(call, 0)).tensor(), read_permutation(call)));
}

// y[x[i]] = i
void eval_invert_permutation(Call& call) {
  const Shape x = call.integers(0);
  Shape y = Shape::filled(x.rank(), -1);
  for (int i = 0; i < x.rank(); ++i) {
    require(0 <= x[i] && x[i] < x.rank(), "{} is out of range for a permutation of {}", x[i],
            x.rank());
    require(y[x[i]] == -1, "{} occurs twice in the permutation", x[i]);
    y[x[i]] = i;
  }
  call.set_output(0, Tensor::of<std::int64_t>({y.rank()}, y));
}

/// Reads the input backwards along each axis whose flag is 1.
void reverse_axes(Call& call, const Shape& flags) {
  const Shape& shape = call.shape(0);
  SliceSpec spec;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    spec.begin.push_back(flags[axis] == 1 ? shape[axis] - 1 : 0);
    spec.stride.push_back(flags[axis] == 1 ? -1 : 1);
  }
  call.set_output(0, read_box(shape, call.input(0), spec.layout(shape)));
}

// TensorFlow returns a scalar without a look at the flags.
void eval_reverse(Call& call) {
  const int rank = call.shape(0).rank();
  reverse_axes(call, rank == 0 ? Shape() : integer_vector(call, 1, rank));
}

Shape reversed_axis_flags(const Operands& in) {
  Shape flags = Shape::filled(in.shape(0).rank(), 0);
  const Shape axes = integer_vector(in, 1);
  // TensorFlow returns a scalar or an empty tensor without a look at the axes.
  if (flags.rank() == 0 || in.shape(0).element_count() == 0) return flags;
  for (const std::int64_t axis : axes) {
    require(++flags[normalize_axis(axis, flags.rank())] == 1, "axis {} is listed twice", axis);
  }
  return flags;
}

Shapes infer_reverse_v2(const Operands& in) {
  reversed_axis_flags(in);
  return {in.shape(0)};
}

void eval_reverse_v2(Call& call) { reverse_axes(call, reversed_axis_flags(call)); }

Shapes infer_reverse_sequence(const Operands& in) {
  const Shape& shape = in.shape(0);
  const auto sequence = in.attribute<std::int64_t>("seq_dim");
  const auto batch = in.attribute<std::int64_t>("batch_dim");
  require(std::min(sequence, batch) >= 0 && std::max(sequence, batch) < shape.rank() &&
              sequence != batch,
          "seq_dim = {} and batch_dim = {} must be two axes of {}", sequence, batch, shape);
  require(in.shape(1) == Shape{shape[batch]}, "seq_lengths must have shape [{}], not {}",
          shape[batch], in.shape(1));
  return {shape};
}

// output[b, s] = input[b, length[b] - 1 - s] for s < length[b]. The rest stays.
void eval_reverse_sequence(Call& call) {
  const auto sequence = call.attribute<std::int64_t>("seq_dim");
  const auto batch = call.attribute<std::int64_t>("batch_dim");
  const Shape lengths = call.integers(1);
  for (const std::int64_t length : lengths) {
    require(0 <= length && length <= call.shape(0)[sequence],
            "a length of {} does not fit axis {} of {}", length, sequence, call.shape(0));
  }
  copy_elements(call.input(0), call.output(0), [&](Index i) {
    call.run().count_work(i.rank());
    if (i[sequence] < lengths[i[batch]]) i[sequence] = lengths[i[batch]] - 1 - i[sequence];
    return i;
  });
}

Shapes infer_roll(const Operands& in) {
  require(in.shape(0).rank() > 0, "cannot roll a scalar");
  require(in.shape(1) == in.shape(2), "shift has shape {}, but axis has {}", in.shape(1),
          in.shape(2));
  return {in.shape(0)};
}

// output[i] = input[(i - shift) mod shape]. The shifts of a repeated axis add up.
void eval_roll(Call& call) {
  const Shape& shape = call.shape(0);
  const Shape shifts = call.integers(1);
  const Shape axes = call.integers(2);
  Index shift = Index::filled(shape.rank(), 0);
  for (int i = 0; i < axes.rank(); ++i) {
    const int axis = normalize_axis(axes[i], shape.rank());
    if (shape[axis] > 0) shift[axis] = (shift[axis] + shifts[i] % shape[axis]) % shape[axis];
  }
  // Only an empty tensor has sizes so large that the subtraction could overflow.
  if (call.input(0).size() == 0) return;
  const Index start = shape - shift;
  copy_elements(call.input(0), call.output(0), [&](const Index& i) {
    call.run().count_work(i.rank());
    return (start + i) % shape;
  });
}

}  // namespace

Family reorder_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "Transpose",
       .signature = "x: T, perm: Tperm -> y: T",
       .attributes = "Tperm: index = int32",
       .types = kAnyType,
       .infer = infer_transpose,
       .eval = eval_transpose},
      {.name = "ConjugateTranspose",
       .signature = "x: T, perm: Tperm -> y: T",
       .attributes = "Tperm: index = int32",
       .types = kAnyType,
       .infer = infer_transpose,
       .eval = eval_conjugate_transpose},
      {.name = "InvertPermutation",
       .signature = "x: T -> y: T",
       .attributes = "T: index = int32",
       .infer = [](const Operands& in) { return Shapes{in.shape_of_rank(0, 1)}; },
       .eval = eval_invert_permutation},
      {.name = "Reverse",
       .signature = "tensor: T, dims: bool -> output: T",
       .types = kAnyType,
       .infer = same_shape,
       .eval = eval_reverse},
      {.name = "ReverseV2",
       .signature = "tensor: T, axis: Tidx -> output: T",
       .attributes = "Tidx: index = int32",
       .types = kAnyType,
       .infer = infer_reverse_v2,
       .eval = eval_reverse_v2},
      {.name = "ReverseSequence",
       .signature = "input: T, seq_lengths: Tlen -> output: T",
       .attributes = "seq_dim: int; batch_dim: int = 0; Tlen: index = int64",
       .types = kAnyType,
       .infer = infer_reverse_sequence,
       .eval = eval_reverse_sequence},
      {.name = "Roll",
       .signature = "input: T, shift: Tshift, axis: Taxis -> output: T",
       .attributes = "Tshift: index; Taxis: index",
       .types = kAnyType,
       .infer = infer_roll,
       .eval = eval_roll},
  };
  return kOps;
}

}  // namespace assay::reference
