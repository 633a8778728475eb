// Writing into a tensor at the places that another one lists.

#include <functional>
#include <numeric>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/sums.h"
#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/index_operands.h"
#include "reference_kernels/ops/index_tuples.h"

namespace assay::reference {
namespace {

/// Checks a scatter whose indices are input `indices` and whose updates are the next one.
Shapes infer_scatter(const Operands& in, int indices, const Shape& target) {
  const Shape slices = IndexTuples(in.shape(indices), target).slices_shape();
  const Shape& updates = in.shape(indices + 1);
  require(updates == slices, "the updates must have shape {}, not {}", slices, updates);
  require(in.shape(indices).back() > 0 || updates.element_count() == 0, "the indices are empty");
  return {target};
}

Shapes infer_scatter_nd(const Operands& in) { return infer_scatter(in, 0, shape_operand(in, 2)); }

Shapes infer_tensor_scatter(const Operands& in) { return infer_scatter(in, 1, in.shape(0)); }

/// Where each slice of the updates goes.
struct Scatter {
  Scatter(const Call& call, int indices) {
    const IndexTuples tuples(call.shape(indices), call.output_shape(0));
    moves = tuples.locate(call, indices);
    slice_size = tuples.slice_size();
  }

  /// target[indices[i], :] = combine(target[indices[i], :], updates[i, :]), in order.
  template <class T, class Combine>
  void combine_into(Tensor& target, const Tensor& updates, const Combine& combine) const {
    const std::span<T> to = target.data<T>();
    const std::span<const T> from = updates.data<T>();
    for (const SliceMove& move : moves) {
      for (std::int64_t j = 0; j < slice_size; ++j) {
        // Moved, so that a string grows in place.
        to[move.indexed + j] = combine(std::move(to[move.indexed + j]), from[move.listed + j]);
      }
    }
  }

  void add_into(Sums& sums, const Tensor& updates) const {
    const Sums::Operand terms = sums.operand(updates);
    for (const SliceMove& move : moves) sums.add({move.indexed}, terms.at(move.listed), slice_size);
  }

  std::vector<SliceMove> moves;
  std::int64_t slice_size;
};

// Updates of one place add up. For booleans that is `or`, and for strings it joins them.
void eval_scatter_nd(Call& call) {
  const Scatter scatter(call, 0);
  const Tensor& updates = call.input(1);
  if (updates.dtype() == DType::kBool) {
    scatter.combine_into<bool>(call.output(0), updates, std::logical_or());
  } else if (updates.dtype() == DType::kString) {
    scatter.combine_into<std::string>(call.output(0), updates, std::plus());
  } else {
    Sums sums(call, call.output_shape(0));
    scatter.add_into(sums, updates);
    call.set_output(0, sums.finish());
  }
}

// The last update of a place stays. TensorFlow leaves their order open.
void eval_scatter_update(Call& call) {
  const Scatter scatter(call, 1);
  Tensor output = call.input(0).clone();
  std::vector<std::int64_t> order(scatter.moves.size());
  std::iota(order.begin(), order.end(), 0);
  call.arithmetic().shuffle(order);
  for (const std::int64_t i : order) {
    const SliceMove& move = scatter.moves[i];
    output.copy_from(move.indexed, call.input(2), move.listed, scatter.slice_size);
  }
  call.set_output(0, output);
}

void add_updates(Call& call, const Tensor& updates) {
  Sums sums(call, call.output_shape(0));
  sums.add({}, sums.operand(call.input(0)).at(0), call.input(0).size());
  Scatter(call, 1).add_into(sums, updates);
  call.set_output(0, sums.finish());
}

void eval_scatter_sub(Call& call) {
  // Unsigned integers have no Neg, but wrap as int64 does.
  const Term updates(call, 2);
  const DType dtype = kIntegers.has(updates.dtype()) ? DType::kInt64 : updates.dtype();
  add_updates(call, apply_op("Neg", {updates.as(dtype)}).tensor());
}

template <class Beats>
void eval_scatter_extreme(Call& call) {
  const auto choose = extreme_by<Beats>(call.arithmetic().nan_order(NanOrder::kNanWins));
  with_wide_type<kReals>(call.dtype(0), [&]<class T>(const T&) {
    Tensor output = convert(call.input(0), kDTypeOf<T>).clone();
    Scatter(call, 1).combine_into<T>(output, convert(call.input(2), kDTypeOf<T>), choose);
    call.set_output(0, output);
  });
}

/// The indices as a matrix with a row for each value. A scalar or a vector indexes one axis.
Shape sparse_index_rows(const Operands& in) {
  const Shape& indices = in.shape(0);
  require(indices.rank() <= 2, "sparse_indices cannot have shape {}", indices);
  return join(indices, Shape::filled(2 - indices.rank(), 1));
}

Shapes infer_sparse_to_dense(const Operands& in) {
  const Shape rows = sparse_index_rows(in);
  require(in.shape(1) == Shape{rows[1]}, "output_shape must have shape [{}], not {}", rows[1],
          in.shape(1));
  require(in.shape(2) == Shape() || in.shape(2) == Shape{rows[0]},
          "sparse_values must have shape [] or [{}], not {}", rows[0], in.shape(2));
  in.shape_of_rank(3, 0);
  return {shape_operand(in, 1)};
}

void eval_sparse_to_dense(Call& call) {
  const Shape rows = sparse_index_rows(call);
  const auto indices = to_vector<std::int64_t>(call.input(0));
  const Tensor values = broadcast_to(call.input(2), {rows[0]});
  const bool must_ascend = call.attribute<bool>("validate_indices");
  Tensor& dense = call.output(0);
  fill(dense, call.input(3));

  std::int64_t previous = -1;
  for (std::int64_t i = 0; i < rows[0]; ++i) {
    const Index index(std::span<const std::int64_t>(indices).subspan(i * rows[1], rows[1]));
    require(dense.shape().contains(index), "index {} is out of range for shape {}", index,
            dense.shape());
    const std::int64_t offset = dense.shape().offset_of(index);
    require(!must_ascend || offset > previous, "index {} is repeated or out of order", index);
    dense.copy_from(offset, values, i);
    previous = offset;
  }
}

constexpr OpDef tensor_scatter_row(std::string_view name, DTypeSet types, Rounding rounding,
                                   void (*eval)(Call&)) {
  return {.name = name,
          .signature = "tensor: T, indices: Tindices, updates: T -> output: T",
          .attributes = "Tindices: index; bad_indices_policy: string = ''",
          .types = types,
          .rounding = rounding,
          .infer = infer_tensor_scatter,
          .eval = eval};
}

}  // namespace

Family scatter_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "ScatterNd",
       .signature = "indices: Tindices, updates: T, shape: Tindices -> output: T",
       .attributes = "Tindices: index; bad_indices_policy: string = ''",
       .types = kAnyType,
       .rounding = kComposed,
       .infer = infer_scatter_nd,
       .eval = eval_scatter_nd},
      tensor_scatter_row("TensorScatterUpdate", kAnyType, kExact, eval_scatter_update),
      tensor_scatter_row("TensorScatterAdd", kNumbers, kComposed,
                         [](Call& call) { add_updates(call, call.input(2)); }),
      tensor_scatter_row("TensorScatterSub", kNumbers, kComposed, eval_scatter_sub),
      tensor_scatter_row("TensorScatterMin", kReals, kExact, eval_scatter_extreme<std::less<>>),
      tensor_scatter_row("TensorScatterMax", kReals, kExact, eval_scatter_extreme<std::greater<>>),
      {.name = "SparseToDense",
       .signature = "sparse_indices: Tindices, output_shape: Tindices, sparse_values: T, "
                    "default_value: T -> dense: T",
       .attributes = "validate_indices: bool = true; Tindices: index",
       .types = kAnyType,
       .infer = infer_sparse_to_dense,
       .eval = eval_sparse_to_dense},
  };
  return kOps;
}

}  // namespace assay::reference
