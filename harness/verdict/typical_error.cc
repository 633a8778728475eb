#include "harness/verdict/typical_error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::harness {
namespace {

constexpr std::int64_t kMostSampled = 4096;
constexpr int kFirstRandomRun = 2;

struct SampledPart {
  std::int64_t part;
  double center;
  double error;
  /// Of its deviations in the runs so far.
  double sum = 0;
  double sum_of_squares = 0;
};

/// Equal values round alike, and so are one piece of evidence.
std::vector<SampledPart> sample_distinct(const Parts& center, const Parts& actual, double step) {
  std::map<double, SampledPart> by_value;
  for (std::int64_t i = 0; i < center.size(); i += (center.size() / kMostSampled) | 1) {
    const double error = std::abs(actual[i] - center[i]) - step;
    if (std::isfinite(error)) by_value.try_emplace(center[i], SampledPart{i, center[i], error});
  }
  std::vector<SampledPart> sample;
  sample.reserve(by_value.size());
  for (const auto& [value, sampled] : by_value) sample.push_back(sampled);
  return sample;
}

std::optional<double> share_if_excessive(std::span<const SampledPart> sample, int runs) {
  double moved = 0;
  double beyond = 0;
  for (const SampledPart& sampled : sample) {
    const double typical = std::sqrt(sampled.sum_of_squares / runs);
    if (typical == 0 || !std::isfinite(typical)) continue;
    moved += 1;
    beyond += sampled.error > typical ? 1 : 0;
  }
  return beyond > moved * kMostBeyondTypical + 2 ? std::optional(beyond / moved) : std::nullopt;
}

}  // namespace

std::optional<double> find_excess_error(Allowance& allowance, std::size_t output,
                                        const Tensor& actual, const reference::Freedom& freedom) {
  if (!kInexact.has(actual.dtype())) return std::nullopt;
  const FloatFormat stored = reference::storage_format(actual.dtype(), freedom);
  if (stored.epsilon == float_format(actual.dtype()).epsilon) return std::nullopt;
  std::vector<SampledPart> sample =
      sample_distinct(Parts(allowance.center(output)), Parts(actual), stored.ulp(0));

  int runs = 0;
  for (int run = 0; run < Allowance::kMostRuns; ++run) {
    const std::vector<Parts>* outputs = allowance.perturbed_run(run, freedom);
    if (run < kFirstRandomRun || outputs == nullptr) continue;
    for (SampledPart& sampled : sample) {
      const double deviation = (*outputs)[output][sampled.part] - sampled.center;
      sampled.sum += deviation;
      sampled.sum_of_squares += deviation * deviation;
    }
    if (!share_if_excessive(sample, ++runs)) return std::nullopt;
  }
  // What the runs move mostly one way lies at a tie or is flushed to zero, and has no typical
  // error.
  std::erase_if(sample, [&](const SampledPart& sampled) {
    return std::abs(sampled.sum) > std::sqrt(sampled.sum_of_squares * runs) / 3;
  });
  return share_if_excessive(sample, runs);
}

}  // namespace assay::harness
