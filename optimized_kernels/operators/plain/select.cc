#include <cstring>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/plain/rows.h"

namespace assay::optimized::plain {
namespace {

/// Copies the elements of input 1 at which input 0 is `kWanted`.
template <bool kWanted, std::size_t kBytes>
void copy_where(Row row) {
  for (std::int64_t i = 0; i < row.loop.count; ++i) {
    std::byte* to = row.output + i * kBytes;
    // Choosing an address needs no branch, which an irregular mask would mispredict.
    const std::byte* from = row.inputs[1] + i * row.loop.strides[1] * kBytes;
    std::memmove(to, row.input<bool>(0, i) == kWanted ? from : to, kBytes);
  }
}

template <bool kWanted>
RowFunction copy_where_for(DType dtype) {
  switch (element_size(dtype)) {
    case 1:
      return copy_where<kWanted, 1>;
    case 2:
      return copy_where<kWanted, 2>;
    case 4:
      return copy_where<kWanted, 4>;
    case 8:
      return copy_where<kWanted, 8>;
    default:
      return copy_where<kWanted, 16>;
  }
}

/// For elements of four bytes, where no operand broadcasts.
Operator select_words(std::int64_t size, int threads) {
  return {.run =
              [=](const Buffers& buffers) {
                parallel_for(threads, size, 1, [&](std::int64_t begin, std::int64_t end) {
                  const auto* flags = buffers.input<std::uint8_t>(0);
                  const auto select = [&]<int kCount>(std::int64_t at) {
                    std::uint32_t chosen[kCount], others[kCount];
                    std::memcpy(chosen, buffers.inputs[1] + 4 * at, sizeof chosen);
                    std::memcpy(others, buffers.inputs[2] + 4 * at, sizeof others);
                    for (int i = 0; i < kCount; ++i) {
                      const std::uint32_t mask = 0U - flags[at + i];
                      chosen[i] = (chosen[i] & mask) | (others[i] & ~mask);
                    }
                    std::memcpy(buffers.outputs[0] + 4 * at, chosen, sizeof chosen);
                  };
                  for (; begin + kBatch <= end; begin += kBatch) select.operator()<kBatch>(begin);
                  for (; begin < end; ++begin) select.operator()<1>(begin);
                });
              },
          .in_place = {1, 2}};
}

/// A loop nest walks two inputs, so each of the choices takes a pass.
std::optional<Operator> make_select(const Step& step, const Target& target) {
  const Edge& output = step.output();
  const auto is_whole = [&](const EdgePtr& input) { return input->shape == output.shape; };
  if (element_size(output.dtype) == 4 && std::ranges::all_of(step.inputs, is_whole)) {
    return select_words(output.size(), target.threads);
  }
  RowInput condition(step, 0);
  // Select lines its condition up with the first axis, and SelectV2 with the last.
  if (step.op == "Select") {
    condition.shape =
        join(condition.shape, Shape::filled(output.shape.rank() - condition.shape.rank(), 1));
  }
  const Operator if_true =
      map_rows(step, target, condition, {step, 1}, copy_where_for<true>(output.dtype));
  const Operator if_false =
      map_rows(step, target, condition, {step, 2}, copy_where_for<false>(output.dtype));
  return Operator{.run = [=](const Buffers& buffers) {
    if_true.run(buffers);
    if_false.run(buffers);
  }};
}

constexpr OperatorDef kSelectOperators[] = {
    {"Select", kFixedSizeTypes, make_select},
    {"SelectV2", kFixedSizeTypes, make_select},
};

}  // namespace

OperatorFamily select_operators() { return kSelectOperators; }

}  // namespace assay::optimized::plain
