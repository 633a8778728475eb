// Reductions and scans that no micro-kernel computes.

#include <functional>

#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/program/semantics.h"
#include "reference_kernels/ops/axes.h"

namespace assay::optimized::plain {
namespace {

/// What partial results are kept in. One may overflow a float on its way to a result that does not.
template <class T>
using Partial = std::conditional_t<std::is_same_v<T, float>, double, T>;

template <class T, class Combine, int kIdentity>
std::optional<Operator> make_fold(const Step& step, const Target&) {
  const Shape& shape = step.input(0).shape;
  if (step.input(0).size() == 0) return std::nullopt;
  const std::vector<bool> is_reduced = reduced_axes_of(step);
  Shape kept = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) kept[axis] = is_reduced[axis] ? 1 : shape[axis];
  LoopNest outer(shape, shape.strides(), broadcast_strides(kept, shape));
  const Loop inner = outer.take_innermost();
  const std::int64_t size = step.output().size();
  Operator op;
  op.run = [=, room = op.reserve<Partial<T>>(size)](const Buffers& buffers) {
    auto* partials = buffers.scratch_at<Partial<T>>(room);
    std::fill_n(partials, size, static_cast<T>(kIdentity));
    for (std::int64_t turn = 0; turn < outer.count(); ++turn) {
      const auto [from, to] = outer.offsets(turn);
      for (std::int64_t i = 0; i < inner.count; ++i) {
        Partial<T>& partial = partials[to + i * inner.strides[1]];
        partial = Combine()(partial, buffers.input<T>(0)[from + i]);
      }
    }
    std::transform(partials, partials + size, buffers.output<T>(),
                   [](Partial<T> partial) { return static_cast<T>(partial); });
  };
  return op;
}

template <class T, class Combine, int kIdentity>
std::optional<Operator> make_scan(const Step& step, const Target&) {
  if (!step.input(1).constant) return std::nullopt;
  const reference::Lanes lanes = resolve_step(step, reference::resolve_lanes);
  const std::int64_t stride = step.attribute<bool>("reverse") ? -lanes.inner : lanes.inner;
  const std::int64_t first = stride < 0 ? (lanes.length - 1) * lanes.inner : 0;
  const bool is_exclusive = step.attribute<bool>("exclusive");
  return Operator{.run = [=](const Buffers& buffers) {
    for (std::int64_t lane = 0; lane < lanes.outer * lanes.inner; ++lane) {
      std::int64_t at =
          lane / lanes.inner * lanes.length * lanes.inner + lane % lanes.inner + first;
      Partial<T> partial = kIdentity;
      for (std::int64_t i = 0; i < lanes.length; ++i, at += stride) {
        const Partial<T> next = Combine()(partial, buffers.input<T>(0)[at]);
        buffers.output<T>()[at] = static_cast<T>(is_exclusive ? partial : next);
        partial = next;
      }
    }
  }};
}

// Unsigned arithmetic gives an int32's bits, and may overflow.
constexpr OperatorDef kFoldOperators[] = {
    {"All", DType::kBool, make_fold<bool, std::logical_and<>, 1>},
    {"Any", DType::kBool, make_fold<bool, std::logical_or<>, 0>},
    {"Cumprod", DType::kFloat32, make_scan<float, std::multiplies<>, 1>},
    {"Cumsum", DType::kFloat32, make_scan<float, std::plus<>, 0>},
    {"Cumsum", DType::kInt32, make_scan<std::uint32_t, std::plus<>, 0>},
    {"Prod", DType::kFloat32, make_fold<float, std::multiplies<>, 1>},
    {"Prod", DType::kInt32, make_fold<std::uint32_t, std::multiplies<>, 1>},
    {"Sum", DType::kInt32, make_fold<std::uint32_t, std::plus<>, 0>},
};

}  // namespace

OperatorFamily folds_operators() { return kFoldOperators; }

}  // namespace assay::optimized::plain
