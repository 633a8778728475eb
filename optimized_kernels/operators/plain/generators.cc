// Ops that make a tensor, and read no floats.

#include <cstring>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/movement/strided_copy.h"
#include "reference_kernels/numerics/philox.h"

namespace assay::optimized::plain {
namespace {

/// Each word of the node's stream gives the 23 bits of one fraction.
std::optional<Operator> make_random_uniform(const Step& step, const Target& target) {
  constexpr std::int64_t kWords = std::tuple_size_v<reference::Philox::Block>;
  const reference::Philox philox(step.attribute<std::int64_t>("seed"),
                                 step.attribute<std::int64_t>("seed2"));
  return Operator{.run = [=, size = step.output().size()](const Buffers& buffers) {
    parallel_for_each(target.threads, divide_up(size, kWords), 8 * kWords, [&](std::int64_t block) {
      const reference::Philox::Block words = philox(block);
      for (std::int64_t i = 0; i < std::min(kWords, size - block * kWords); ++i) {
        buffers.output<float>()[block * kWords + i] =
            static_cast<float>(words[i] % (1 << 23)) * 0x1p-23F;
      }
    });
  }};
}

/// output[i, d, j] = indices[i, j] == d ? on_value : off_value
template <class IndexType>
Operator one_hot(const Step& step, const Target& target) {
  const Edge& output = step.output();
  const int axis = wrap_axis(step.attribute<std::int64_t>("axis"), output.shape.rank());
  const std::int64_t depth = output.shape[axis];
  const std::int64_t inner = output.shape.from(axis + 1).element_count();
  const StridedCopy fill(target, output.dtype, {output.size()}, {{0}}, {{1}});
  return {.run = [=, count = step.input(0).size(),
                  bytes = element_size(output.dtype)](const Buffers& buffers) {
    fill(buffers.inputs[3], buffers.outputs[0]);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t index = buffers.input<IndexType>(0)[i];
      if (index < 0 || index >= depth) continue;
      const std::int64_t hot = (i / inner * depth + index) * inner + i % inner;
      std::memcpy(buffers.outputs[0] + hot * bytes, buffers.inputs[2], bytes);
    }
  }};
}

std::optional<Operator> make_one_hot(const Step& step, const Target& target) {
  if (step.input(0).dtype == DType::kInt32) return one_hot<std::int32_t>(step, target);
  if (step.input(0).dtype == DType::kInt64) return one_hot<std::int64_t>(step, target);
  return std::nullopt;
}

constexpr OperatorDef kGeneratorOperators[] = {
    {"OneHot", kFixedSizeTypes, make_one_hot},
    {"RandomUniform", DType::kFloat32, make_random_uniform},
};

}  // namespace

OperatorFamily generators_operators() { return kGeneratorOperators; }

}  // namespace assay::optimized::plain
