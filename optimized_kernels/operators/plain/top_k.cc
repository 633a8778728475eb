// The largest elements of each row, in order. NaN is the largest, and of equals the earlier wins.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optimized_kernels/operators/families.h"

namespace assay::optimized::plain {
namespace {

bool exceeds(float a, float b) { return a > b || (std::isnan(a) && !std::isnan(b)); }

std::optional<Operator> make_top_k(const Step& step, const Target&) {
  const std::int64_t length = step.input(0).shape.back(), k = step.output().shape.back();
  if (step.output(1).dtype != DType::kInt32 || length > INT32_MAX) return std::nullopt;
  Operator op;
  op.run = [=, rows = step.output().size() / k,
            room = op.reserve<std::int32_t>(length)](const Buffers& buffers) {
    std::int32_t* order = buffers.scratch_at<std::int32_t>(room);
    for (std::int64_t row = 0; row < rows; ++row) {
      const float* x = buffers.input<float>(0) + row * length;
      std::iota(order, order + length, 0);
      std::partial_sort(order, order + k, order + length, [x](std::int32_t a, std::int32_t b) {
        return exceeds(x[a], x[b]) || (a < b && !exceeds(x[b], x[a]));
      });
      std::copy_n(order, k, buffers.output<std::int32_t>(1) + row * k);
      for (std::int64_t i = 0; i < k; ++i) buffers.output<float>()[row * k + i] = x[order[i]];
    }
  };
  return op;
}

constexpr OperatorDef kTopKOperators[] = {
    {"TopKV2", DType::kFloat32, make_top_k},
};

}  // namespace

OperatorFamily top_k_operators() { return kTopKOperators; }

}  // namespace assay::optimized::plain
