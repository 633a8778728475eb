#include "base/fail.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/program/semantics.h"
#include "reference_kernels/ops/index_operands.h"

namespace assay::optimized {
namespace {

/// output[batch, outer, i, :] = params[batch, outer, indices[batch, i], :]
template <class IndexType>
Operator gather_slices(const reference::GatherSpec& spec, std::size_t slice_bytes) {
  return {.run = [spec, slice_bytes](const Buffers& buffers) {
    std::byte* to = buffers.outputs[0];
    for (std::int64_t row = 0; row < spec.batches * spec.outer; ++row) {
      const std::byte* slices = buffers.inputs[0] + row * spec.axis_length * slice_bytes;
      const IndexType* indices =
          buffers.input<IndexType>(1) + row / spec.outer * spec.indices_per_batch;
      for (const std::int64_t index : std::span(indices, spec.indices_per_batch)) {
        require(0 <= index && index < spec.axis_length, "index {} is not in [0, {})", index,
                spec.axis_length);
        to = std::copy_n(slices + index * slice_bytes, slice_bytes, to);
      }
    }
  }};
}

std::optional<Operator> make_gather(const Step& step, const Target&) {
  const reference::GatherSpec spec = resolve_step(step, reference::resolve_gather);
  const std::size_t slice_bytes = spec.inner * element_size(step.output().dtype);
  switch (step.input(1).dtype) {
    case DType::kInt16:
      return gather_slices<std::int16_t>(spec, slice_bytes);
    case DType::kInt32:
      return gather_slices<std::int32_t>(spec, slice_bytes);
    default:
      return gather_slices<std::int64_t>(spec, slice_bytes);
  }
}

/// output[i, :] = params[indices[i], :]
template <class IndexType>
Operator gather_by_tuples(const Step& step) {
  const Shape& shape = step.input(0).shape;
  const auto depth = static_cast<int>(step.input(1).shape.back());
  const std::int64_t slice = shape.from(depth).element_count();
  return {.run = [=, count = step.output().size() / slice,
                  slice_bytes = slice * element_size(step.output().dtype)](const Buffers& buffers) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::span tuple(buffers.input<IndexType>(1) + i * depth, depth);
      std::int64_t offset = 0;
      for (int axis = 0; axis < depth; ++axis) {
        if (tuple[axis] < 0 || tuple[axis] >= shape[axis]) {
          bad_input("index {} is out of range for shape {}",
                    Index(std::vector<std::int64_t>(tuple.begin(), tuple.end())), shape);
        }
        offset = offset * shape[axis] + tuple[axis];
      }
      std::copy_n(buffers.inputs[0] + offset * slice_bytes, slice_bytes,
                  buffers.outputs[0] + i * slice_bytes);
    }
  }};
}

std::optional<Operator> make_gather_nd(const Step& step, const Target&) {
  if (!step.attribute<std::string>("bad_indices_policy").empty()) return std::nullopt;
  switch (step.input(1).dtype) {
    case DType::kInt16:
      return gather_by_tuples<std::int16_t>(step);
    case DType::kInt32:
      return gather_by_tuples<std::int32_t>(step);
    default:
      return gather_by_tuples<std::int64_t>(step);
  }
}

constexpr OperatorDef kGatherOperators[] = {
    {"Gather", kFixedSizeTypes, make_gather},
    {"GatherNd", kFixedSizeTypes, make_gather_nd},
    {"GatherV2", kFixedSizeTypes, make_gather},
};

}  // namespace

OperatorFamily gather_operators() { return kGatherOperators; }

}  // namespace assay::optimized
