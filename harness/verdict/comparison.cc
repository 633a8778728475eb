#include "harness/verdict/comparison.h"

#include <cfloat>
#include <cmath>

#include "graph/convert.h"
#include "graph/float_format.h"
#include "harness/verdict/error_histogram.h"
#include "reports/results/error_map.h"

namespace assay::harness {
namespace {

using reports::Status;

constexpr std::size_t kWorstElementsKept = 8;

/// A part that fails or is in doubt.
struct Suspect {
  double badness;
  std::int64_t part;
};

/// Of the finite values.
double root_mean_square(const Parts& parts) {
  double largest = DBL_MIN;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    if (std::isfinite(parts[i])) largest = std::max(largest, std::abs(parts[i]));
  }
  // Scaled, so that the squares of float64 values neither overflow nor vanish.
  double squares = 0;
  double count = 0;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    if (!std::isfinite(parts[i])) continue;
    squares += (parts[i] / largest) * (parts[i] / largest);
    ++count;
  }
  return count == 0 ? 0 : largest * std::sqrt(squares / count);
}

/// Keeps the largest differences seen.
struct LargestDifference {
  void add(std::int64_t part, double difference, double expected, double ulp) {
    if (difference > output.max_abs) worst_part = part;
    // JSON has no infinity.
    output.max_abs = std::clamp(difference, output.max_abs, DBL_MAX);
    if (expected != 0)
      output.max_rel = std::clamp(difference / std::abs(expected), output.max_rel, DBL_MAX);
    const double ulps = std::min(std::ceil(difference / ulp), 0x1p62);
    output.max_ulp = std::max(output.max_ulp, static_cast<std::int64_t>(ulps));
  }

  reports::OutputResult& output;
  std::int64_t worst_part = 0;
};

void measure_floats(const Parts& actual, const Parts& stored, DType dtype,
                    LargestDifference& largest) {
  const FloatFormat& format = float_format(dtype);
  for (std::int64_t i = 0; i < stored.size(); ++i) {
    if (actual[i] != stored[i] && std::isfinite(actual[i]) && std::isfinite(stored[i])) {
      largest.add(i, std::abs(actual[i] - stored[i]), stored[i], format.ulp(stored[i]));
    }
  }
}

void measure_integers(const Tensor& actual, const Tensor& stored, LargestDifference& largest) {
  if (stored.dtype() == DType::kString || actual == stored) return;
  const auto z = to_vector<std::uint64_t>(actual);
  const auto e = to_vector<std::uint64_t>(stored);
  const auto expected = to_vector<double>(stored);
  // Subtracting as integers keeps a difference of 1 between numbers too large for a double.
  const std::uint64_t bias = kSigned.has(stored.dtype()) ? std::uint64_t{1} << 63 : 0;
  for (std::int64_t i = 0; i < stored.size(); ++i) {
    const std::uint64_t difference = z[i] + bias > e[i] + bias ? z[i] - e[i] : e[i] - z[i];
    largest.add(i, static_cast<double>(difference), expected[i], 1);
  }
}

std::vector<Suspect> find_doubts(const Parts& actual, const Parts& stored, const Envelope& envelope,
                                 double floor) {
  const double threshold = stored.are_floats() ? root_mean_square(stored) / 10 + floor : 0;
  std::vector<Suspect> doubts;
  for (std::int64_t i = 0; i < stored.size(); ++i) {
    if (actual.same(i, stored) || envelope.is_an_outcome(i, actual)) continue;
    const bool is_measured =
        envelope.is_checked(i) && envelope.is_near(i, actual) && std::isfinite(stored[i]);
    const double distance = is_measured ? std::abs(actual[i] - stored[i]) : HUGE_VAL;
    if (distance > threshold) doubts.push_back({distance, i});
  }
  return doubts;
}

std::vector<std::int64_t> index_of_element(const Tensor& tensor, std::int64_t offset) {
  if (tensor.size() == 0) return {};
  const Index index = tensor.shape().index_at(offset);
  return {index.begin(), index.end()};
}

/// One suspect for each element, by its worse part.
void merge_complex_parts(std::vector<Suspect>& suspects) {
  std::vector<Suspect> merged;
  for (const Suspect& suspect : suspects) {
    if (merged.empty() || merged.back().part / 2 != suspect.part / 2) merged.push_back(suspect);
    if (suspect.badness > merged.back().badness) merged.back() = suspect;
  }
  suspects = std::move(merged);
}

void record_suspects(std::vector<Suspect> suspects, const Tensor& actual, const Tensor& stored,
                     const Envelope& envelope, reports::OutputResult& output) {
  const int per_element = kComplexes.has(stored.dtype()) ? 2 : 1;
  if (per_element == 2) merge_complex_parts(suspects);
  output.differing = std::ssize(suspects);
  std::vector<std::int64_t> offsets;
  offsets.reserve(suspects.size());
  for (const Suspect& suspect : suspects) offsets.push_back(suspect.part / per_element);
  const std::vector<std::int64_t> shape(stored.shape().begin(), stored.shape().end());
  output.error_map = reports::map_errors(shape, offsets);
  const Parts values(actual);
  output.histogram = error_histogram(values, envelope);
  std::stable_sort(suspects.begin(), suspects.end(),
                   [](Suspect a, Suspect b) { return a.badness > b.badness; });
  suspects.resize(std::min(suspects.size(), kWorstElementsKept));
  for (const Suspect& suspect : suspects) {
    const std::int64_t offset = suspect.part / per_element;
    reports::ElementResult& element = output.worst_elements.emplace_back();
    element = {index_of_element(stored, offset), format_element(stored, offset),
               format_element(actual, offset)};
    if (envelope.is_checked(suspect.part) && envelope.has_radius(suspect.part)) {
      element.allowance = std::min(envelope.radius(suspect.part, values[suspect.part]), DBL_MAX);
    }
  }
  output.worst_index = output.worst_elements.front().index;
}

}  // namespace

reports::OutputResult measure(const Tensor& actual, const Tensor& stored) {
  reports::OutputResult output{.dtype = to_string(stored.dtype()),
                               .shape = {stored.shape().begin(), stored.shape().end()}};
  LargestDifference largest{output};
  if (kInexact.has(stored.dtype())) {
    measure_floats(Parts(actual), Parts(stored), stored.dtype(), largest);
  } else {
    measure_integers(actual, stored, largest);
  }
  const int per_element = kComplexes.has(stored.dtype()) ? 2 : 1;
  output.worst_index = index_of_element(stored, largest.worst_part / per_element);
  return output;
}

Comparison compare(const Tensor& actual, const Tensor& stored, const Envelope& envelope,
                   std::optional<double> doubt_floor) {
  const Parts z(actual);
  const Parts e(stored);
  Comparison result{Status::kPass, measure(actual, stored)};
  reports::OutputResult& output = result.output;

  std::vector<Suspect> suspects;
  for (std::int64_t i = 0; i < e.size(); ++i) {
    const double share = envelope.share_used(i, z);
    if (share > 1) suspects.push_back({share, i});
    if (std::isfinite(share)) output.allowance_used = std::max(output.allowance_used, share);
    output.unchecked += !envelope.is_checked(i);
  }
  output.unchecked /= std::max<double>(static_cast<double>(e.size()), 1);

  if (!suspects.empty()) {
    result.status = Status::kFail;
  } else if (doubt_floor && !(suspects = find_doubts(z, e, envelope, *doubt_floor)).empty()) {
    result.status = Status::kInconclusive;
  }
  if (!suspects.empty()) record_suspects(std::move(suspects), actual, stored, envelope, output);
  return result;
}

std::optional<reports::StepErrors> measure_steps(const Tensor& actual, const Tensor& expected,
                                                 double step) {
  if (step <= 0 || actual.size() == 0) return std::nullopt;
  const Parts z(actual);
  const Parts e(expected);
  const double count = static_cast<double>(z.size());
  reports::StepErrors errors;
  for (std::int64_t i = 0; i < z.size(); ++i) {
    const double error = std::round((z[i] - e[i]) / step);
    if (error == 0 || !std::isfinite(error)) continue;
    errors.largest = std::max(errors.largest, std::abs(error));
    errors.share += 1;
    errors.mean += error;
  }
  return reports::StepErrors{errors.largest, errors.share / count, errors.mean / count};
}

}  // namespace assay::harness
