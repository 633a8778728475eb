#include "optimized_kernels/operators/q8/pairwise_call.h"

#include <algorithm>
#include <cmath>

#include "optimized_kernels/operators/q8/grid_coding.h"

namespace assay::optimized::q8 {
namespace {

/// Makes the factors integers, unless that could move a sum by nearly 1/32 of a step.
bool try_fixed_point(PairwiseParameters& f) {
  constexpr int kLongestShift = 22;
  constexpr double kLargestError = 0.03;
  const double largest = std::max(std::abs(f.p), std::abs(f.q));
  int shift = kLongestShift;
  while (shift > 0 && std::ldexp(largest, shift) > INT16_MAX) --shift;
  const auto fixed = [&](double factor) { return std::round(std::ldexp(factor, shift)); };
  const auto error = [&](double factor, Coding x) {
    return std::abs(std::ldexp(fixed(factor), -shift) - factor) *
           std::max<int>(x.zero, 255 - x.zero);
  };
  if (shift == 0 || error(f.p, f.a) + error(f.q, f.b) > kLargestError) return false;
  f = {f.a, f.b, f.y, fixed(f.p), fixed(f.q), shift};
  return true;
}

/// What is too small to count becomes 0, lest it be denormal and slow.
double flushed(double factor) { return std::abs(factor) < 0x1p-40 ? 0 : factor; }

Pairwise choose_kernel(std::string_view op, const Grids& grids, PairwiseParameters& f) {
  const double a = grids.inputs[0].scale, b = grids.inputs[1].scale, y = grids.output.scale;
  if (op == "q8.Mul") {
    // With more, too, every product but 0 saturates.
    f.p = flushed(std::min(a * b / y, 512.0));
    return Pairwise::kProduct;
  }
  const bool squares = op == "q8.SquaredDifference";
  const double unit = squares ? std::sqrt(y) : y;
  f.p = flushed(a / unit);
  f.q = flushed((op == "q8.Add" ? b : -b) / unit);
  // Two terms that cancel have four roundings of 2^-24 in 255 steps, and a square of up to 256
  // magnifies those 32 times.
  const double largest = std::max(f.p, std::abs(f.q));
  if (squares) return largest <= 12 ? Pairwise::kSquaredSum : Pairwise::kSlowSquaredSum;
  if (try_fixed_point(f)) return Pairwise::kFixedSum;
  return largest <= 384 ? Pairwise::kSum : Pairwise::kSlowSum;
}

}  // namespace

std::optional<PairwiseCall> pairwise_call(const Step& step, Isa isa, int first) {
  const auto& kernels = elementwise_kernels(isa).pairwise;
  const std::string& op = step.op;
  if ((op == "Maximum" || op == "Minimum") && kByteTypes.has(step.output().dtype)) {
    const Coding coding = coding_of(step.output().dtype);
    return PairwiseCall{kernels[op == "Maximum" ? Pairwise::kMaximum : Pairwise::kMinimum],
                        {coding, coding, coding}};
  }
  if (op != "q8.Add" && op != "q8.Sub" && op != "q8.Mul" && op != "q8.SquaredDifference") {
    return std::nullopt;
  }
  const auto& grids = std::get<Grids>(step.detail);
  PairwiseParameters f{coding_of(grids.inputs[0]), coding_of(grids.inputs[1]),
                       coding_of(grids.output)};
  const Pairwise key = choose_kernel(op, grids, f);
  if (first == 1) {
    std::swap(f.a, f.b);
    if (key != Pairwise::kProduct) std::swap(f.p, f.q);
  }
  return PairwiseCall{kernels[key], f};
}

}  // namespace assay::optimized::q8
