#include "optimized_kernels/microkernels/q8/reduce.h"

#include <cmath>

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/q8/reduce.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/q8/pool-inl.h"
#include "optimized_kernels/microkernels/q8/rank-inl.h"
#include "optimized_kernels/microkernels/q8/softmax-inl.h"

namespace assay::optimized::q8::HWY_NAMESPACE {

constexpr ReductionKernels kReductions = {
    .average = average_windows,
    .largest = largest_in_windows,
    .average_rows = average_rows,
    .softmax = softmax,
    .first_least = first_least,
};

}  // namespace assay::optimized::q8::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::q8 {

Decay::Decay(double rate, Coding x) : is_gentle(rate <= 0.22) {
  // What is too small to count becomes 0, lest a product be denormal and slow.
  const auto decayed = [&](int steps) {
    const double value = std::exp(-rate * steps);
    return !is_gentle && value < 0x1p-48 ? 0 : static_cast<float>(value);
  };
  const int mask = is_gentle ? 255 ^ x.flip : 0;
  for (int i = 0; i < 16; ++i) {
    coarse[i] = decayed(16 * (i ^ mask / 16));
    fine[i] = decayed(i ^ mask % 16);
  }
  for (int i = 0; i < 256; ++i) products[i] = coarse[i / 16] * fine[i % 16];
}

const ReductionKernels& reduction_kernels(Isa isa) { return ASSAY_KERNELS_FOR(isa, kReductions); }

}  // namespace assay::optimized::q8
#endif
