// Groups of nodes that converters simplify, and look-alikes for which the same shortcut is wrong.

#include "base/fail.h"
#include "harness/fuzz/pattern_parts.h"
#include "harness/fuzz/patterns.h"

namespace assay::harness::fuzz {
namespace {

/// Cuts `x` up, and joins the parts along any axis, mostly all of them and in order.
Wire rejoined(Draft& d, const Wire& x) {
  require(x.rank() > 0, "it has no axis");
  Random& random = d.random;
  const auto draw_axis = [&](int rank) { return random.between(-rank, rank - 1); };
  const auto as_constant = [&](std::int64_t axis) {
    return d.constant(Tensor::scalar(static_cast<int>(axis)));
  };
  const std::int64_t axis = draw_axis(x.rank());
  const std::int64_t count = x.shape()[static_cast<int>((axis + x.rank()) % x.rank())];
  require(count >= 2 && count <= 9, "it has too few parts or too many");
  std::vector<Wire> parts = random.one_in(3)
                                ? d.add_all("Split", {as_constant(axis), x}, {{"num_split", count}})
                                : d.add_all("Unpack", {x}, {{"axis", axis}, {"num", count}});
  if (random.one_in(4)) std::swap(parts.front(), parts.back());
  if (random.one_in(6)) parts.back() = parts.front();
  if (random.one_in(6) && count > 2) parts.pop_back();
  const int rank = parts[0].rank();
  if (rank == 0 || random.one_in(3)) return d.add("Pack", parts, {{"axis", draw_axis(rank + 1)}});
  parts.push_back(as_constant(draw_axis(rank)));
  return d.add("ConcatV2", parts);
}

/// A product of a tensor with itself, where one transpose serves either operand or both.
Wire shared_operand(Draft& d, const Wire& x) {
  Random& random = d.random;
  Wire plain = with_rank(d, x, std::clamp(x.rank(), 2, 4));
  // Unless its sides are equal, only a few of the orders can be multiplied.
  if (!random.one_in(3)) {
    const std::int64_t side = random.between(2, 4);
    plain = d.input(DType::kFloat32, Shape::filled(plain.rank(), side));
  }
  const Wire turned = d.add("Transpose", {plain, d.integers(shuffled_axes(d, plain.rank()))});
  const std::vector<Wire> operands = {random.one_in(4) ? plain : turned,
                                      random.one_in(4) ? plain : turned};
  if (plain.rank() == 2 && random.one_in(2)) {
    return d.add("MatMul", operands,
                 {{"transpose_a", random.one_in(3)}, {"transpose_b", random.one_in(3)}});
  }
  return d.add("BatchMatMulV2", operands,
               {{"adj_x", random.one_in(3)}, {"adj_y", random.one_in(3)}});
}

/// A product of more axes than kernels have loops for.
Wire of_high_rank(Draft& d, const Wire& x) {
  Random& random = d.random;
  const std::int64_t rank = random.pick({6, 7, 7, 8});
  Shape shape = x.shape();
  while (shape.rank() < rank) {
    const auto axis = static_cast<int>(random.between(0, shape.rank()));
    const bool splits = axis < shape.rank() && shape[axis] % 2 == 0;
    if (splits) shape[axis] /= 2;
    shape = shape.with_inserted(axis, splits ? 2 : 1);
  }
  const Wire a = d.add("Reshape", {x, d.integers(shape)});
  const auto operand = [&](const Shape& of) {
    return random.one_in(3) ? d.input(DType::kFloat32, of) : d.weights(of);
  };
  Wire y;
  if (random.one_in(3)) {
    // TensorFlow broadcasts only if few enough axes remain once it has merged like ones.
    const auto kept = static_cast<int>(random.between(0, rank));
    const Shape other = random.one_in(2)
                            ? shape.last(kept)
                            : join(shape.first(kept), Shape::filled(shape.rank() - kept, 1));
    y = commuted(d, "Mul", a, operand(other));
  } else if (random.one_in(2)) {  // As tf.tensordot spells it.
    const std::int64_t columns = random.between(1, 5);
    const Wire flat = d.add("MatMul", {with_rank(d, a, 2), operand({shape.back(), columns})});
    y = d.add("Reshape", {flat, d.integers(shape.with(shape.rank() - 1, columns))});
  } else {
    const Shape batch = random.one_in(2) ? Shape() : narrowed(d, shape.first(shape.rank() - 2));
    const std::int64_t columns = random.between(1, 5);
    y = d.add("BatchMatMulV2", {a, operand(join(batch, {shape.back(), columns}))});
  }
  if (random.one_in(2)) d.fetch(y);
  return with_rank(d, y, 4);
}

}  // namespace

Wire add_simplifiable(Draft& draft, const Wire& x) {
  return draft.random.pick({rejoined, rejoined, shared_operand, of_high_rank})(draft, x);
}

}  // namespace assay::harness::fuzz
