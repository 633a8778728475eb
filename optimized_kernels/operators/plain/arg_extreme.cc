// ArgMax and ArgMin: the first position of the extreme, where NaN loses to any number.

#include <cmath>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/microkernels/q8/reduce.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/loop_nest.h"
#include "optimized_kernels/program/semantics.h"
#include "reference_kernels/ops/axes.h"

namespace assay::optimized::plain {
namespace {

using RankFunction = void (*)(const q8::RankArgs&);

/// As the micro-kernel for bytes, with a mask of all ones to ask for the largest.
template <class T>
void first_extreme(const q8::RankArgs& args) {
  for (std::int64_t i = 0; i < args.count; ++i) {
    const T* lane = reinterpret_cast<const T*>(args.x) + i * args.stride;
    T leader = lane[0];
    std::int32_t position = 0;
    for (std::int32_t j = 1; j < args.length; ++j) {
      const T x = lane[j * args.term_stride];
      if ((args.mask != 0 ? x > leader : x < leader) || (std::isnan(leader) && !std::isnan(x))) {
        leader = x;
        position = j;
      }
    }
    args.y[i] = position;
  }
}

RankFunction rank_function(DType dtype, Isa isa) {
  if (kByteTypes.has(dtype)) return q8::reduction_kernels(isa).first_least;
  if (dtype == DType::kInt32) return first_extreme<std::int32_t>;
  return dtype == DType::kFloat32 ? first_extreme<float> : nullptr;
}

template <class Position>
std::optional<Operator> make_arg_extreme(const Step& step, const Target& target) {
  const DType dtype = step.input(0).dtype;
  const RankFunction kernel = rank_function(dtype, target.isa);
  if (kernel == nullptr || !step.input(1).constant) return std::nullopt;
  const reference::Lanes lanes = resolve_step(step, reference::resolve_lanes);
  if (lanes.length > INT32_MAX) return std::nullopt;

  // A group is the outputs whose lanes start evenly spaced.
  const bool are_rows = lanes.inner == 1;
  const std::int64_t size = step.output().size(), group_size = are_rows ? size : lanes.inner;
  const std::int64_t stride = are_rows ? lanes.length : 1;
  const std::uint8_t mask = (step.op == "ArgMax" ? 255 : 0) ^ (dtype == DType::kInt8 ? 128 : 0);
  return Operator{.run = [=, threads = target.threads,
                          bytes = element_size(dtype)](const Buffers& buffers) {
    const auto run_group = [&](std::int64_t group, std::int64_t first, std::int64_t count) {
      constexpr std::int64_t kMostPositions = 256;
      std::int32_t positions[kMostPositions];
      for (std::int64_t i = first; i < first + count; i += kMostPositions) {
        const std::int64_t batch = std::min(kMostPositions, first + count - i);
        const std::int64_t start = group * group_size * lanes.length + i * stride;
        kernel({batch, lanes.length, buffers.input<std::uint8_t>(0) + start * bytes, stride,
                lanes.inner, mask, positions});
        std::copy_n(positions, batch, buffers.output<Position>() + group * group_size + i);
      }
    };
    // Threads take a few outputs at a time, so that a vector of them stays together.
    constexpr std::int64_t kFew = 32;
    parallel_for(threads, divide_up(size, kFew), kFew * lanes.length,
                 [&](std::int64_t begin, std::int64_t end) {
                   for_each_group(begin * kFew, std::min(end * kFew, size), group_size, run_group);
                 });
  }};
}

constexpr OperatorDef kArgExtremeOperators[] = {
    {"ArgMax", DType::kInt32, make_arg_extreme<std::int32_t>},
    {"ArgMax", DType::kInt64, make_arg_extreme<std::int64_t>},
    {"ArgMin", DType::kInt32, make_arg_extreme<std::int32_t>},
    {"ArgMin", DType::kInt64, make_arg_extreme<std::int64_t>},
};

}  // namespace

OperatorFamily arg_extreme_operators() { return kArgExtremeOperators; }

}  // namespace assay::optimized::plain
