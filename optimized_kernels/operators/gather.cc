#include <cstring>

#include "graph/fail.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized {
namespace {

/// output[b,o,i] = params[b,o,indices[b,i]], for slices of `slice_bytes`.
template <class IndexType>
struct GatherSlices {
  std::int64_t batch;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t picks;
  std::size_t slice_bytes;

  void operator()(const Buffers& buffers) const {
    std::byte* to = buffers.outputs[0];
    for (std::int64_t row = 0; row < batch * outer; ++row) {
      const IndexType* indices = buffers.input<IndexType>(1) + row / outer * picks;
      for (const std::int64_t index : std::span(indices, picks)) {
        require(index >= 0 && index < length, "index {} is not in [0, {})", index, length);
        std::memcpy(to, buffers.inputs[0] + (row * length + index) * slice_bytes, slice_bytes);
        to += slice_bytes;
      }
    }
  }
};

template <class IndexType>
Operator gather_along(const Step& step, int batch_axes, int axis) {
  const Shape& params = step.input(0).shape;
  return {.run = GatherSlices<IndexType>{
              .batch = params.first(batch_axes).element_count(),
              .outer = params.slice(batch_axes, axis).element_count(),
              .length = params[axis],
              .picks = step.input(1).shape.from(batch_axes).element_count(),
              .slice_bytes = checked_byte_size(step.output().dtype, params.from(axis + 1))}};
}

std::optional<Operator> make_gather(const Step& step, const Target&) {
  const Edge& indices = step.input(1);
  int axis = 0;
  int batch_axes = 0;
  if (step.op == "GatherV2") {
    if (!step.input(2).constant) return std::nullopt;
    axis = wrap_axis(constant_integers(step, 2)[0], step.input(0).shape.rank());
    batch_axes = wrap_axis(step.attribute<std::int64_t>("batch_dims"), indices.shape.rank());
  }
  if (axis < batch_axes) return std::nullopt;
  if (indices.dtype == DType::kInt32) return gather_along<std::int32_t>(step, batch_axes, axis);
  if (indices.dtype == DType::kInt64) return gather_along<std::int64_t>(step, batch_axes, axis);
  return std::nullopt;
}

constexpr OperatorDef kGatherOperators[] = {
    {"Gather", kFixedSizeTypes, make_gather},
    {"GatherV2", kFixedSizeTypes, make_gather},
};

}  // namespace

std::span<const OperatorDef> gather_operators() { return kGatherOperators; }

}  // namespace assay::optimized
