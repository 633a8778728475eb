#include "harness/verdict/float_judge.h"

#include <algorithm>
#include <cmath>

namespace assay::harness {
namespace {

using reports::Status;

/// How many times the stored outputs' error a backend's may be, before it is looked into.
constexpr double kOrdinaryErrors = 16;

/// The least and the greatest finite value, or zeros.
std::pair<double, double> finite_range(const Parts& parts) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    if (!std::isfinite(parts[i])) continue;
    least = std::min(least, parts[i]);
    greatest = std::max(greatest, parts[i]);
  }
  return least <= greatest ? std::pair(least, greatest) : std::pair(0.0, 0.0);
}

double largest_magnitude(const Parts& parts) {
  const auto [least, greatest] = finite_range(parts);
  return std::max(-least, greatest);
}

}  // namespace

std::vector<FloatJudge::Extent> FloatJudge::measure_extents(std::span<const Tensor> outputs) const {
  const std::vector<Tensor> actual = allowance_.in_order(outputs);
  const std::vector<Tensor> stored = allowance_.in_order(case_.expected);
  std::vector<Extent> extents;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!kInexact.has(outputs[i].dtype())) continue;
    const Tensor center = allowance_.center(i);
    const auto [least, greatest] = finite_range(Parts(center));
    const double largest = std::max(-least, greatest);
    extents.push_back({.largest = largest,
                       .spread = center.size() > 1 ? greatest - least : largest,
                       .rounding = largest * float_format(center.dtype()).epsilon,
                       .error = largest_distance(actual[i], center),
                       .stored_error = largest_distance(stored[i], center),
                       .from_stored = largest_distance(actual[i], stored[i])});
  }
  return extents;
}

bool FloatJudge::are_loose() const {
  if (backend_.freedom.stores_16_bits()) return true;
  return std::ranges::any_of(measure_extents(backend_.outputs), [](const Extent& extent) {
    return extent.spread < extent.largest / 4 || extent.error > extent.spread / 1000 ||
           extent.error > kOrdinaryErrors * std::max(extent.stored_error, extent.rounding);
  });
}

bool FloatJudge::are_blind() const {
  return std::ranges::any_of(measure_extents(backend_.outputs), [](const Extent& extent) {
    return std::min(extent.error, extent.from_stored) >
           std::max(extent.spread / 10, kOrdinaryErrors * extent.rounding);
  });
}

bool FloatJudge::is_erratic() const {
  if (fit_ == nullptr) return true;
  for (std::size_t output = 0; output < fit_->envelopes.size(); ++output) {
    const Parts stored(case_.expected[output]);
    const double wide = stored.are_floats() ? largest_magnitude(stored) / 10 : 0;
    if (fit_->envelopes[output].widest_radius() > wide) return true;
  }
  return false;
}

bool FloatJudge::needs_layers() const {
  if (fit_ != nullptr && fit_->rejects_stored) return false;
  if (by_outputs_ == Status::kPass) return are_loose();
  return by_outputs_ == Status::kInconclusive || is_erratic();
}

bool FloatJudge::gains_from(const LayerMap& map) const {
  if (map.layers().size() > 1) return true;
  return by_outputs_ != Status::kFail && (backend_.freedom.stores_16_bits() || map.has_blocks());
}

bool FloatJudge::is_explained_by(std::span<const Tensor> shown) const {
  if (by_outputs_ != Status::kPass) return false;
  if (!are_loose()) return true;
  const auto is_no_worse = [](const Extent& hidden, const Extent& seen) {
    return hidden.error <= 2 * seen.error + hidden.rounding;
  };
  return !are_blind() &&
         std::ranges::equal(measure_extents(backend_.outputs), measure_extents(shown), is_no_worse);
}

bool FloatJudge::agree_with(std::span<const Tensor> shown) const {
  return std::ranges::equal(backend_.outputs, shown, [&](const Tensor& own, const Tensor& other) {
    if (own.dtype() != other.dtype() || own.shape() != other.shape()) return false;
    if (!kInexact.has(own.dtype())) return own == other;
    const double epsilon = reference::storage_format(own.dtype(), backend_.freedom).epsilon;
    const Parts parts(other);
    const Tolerance near{std::max(1e-4, 4 * epsilon) * largest_magnitude(parts), 0};
    return Envelope(parts, near).admits(Parts(own));
  });
}

void FloatJudge::overrule_outputs(reports::Result& result) const {
  result.status = Status::kPass;
  result.rule = "derived";
  result.message = "the outputs are too ill-conditioned to judge, but each layer is right";
  result.outputs.clear();
  for (std::size_t i = 0; fit_ != nullptr && i < backend_.outputs.size(); ++i) {
    reports::OutputResult& output =
        result.outputs.emplace_back(measure(backend_.outputs[i], case_.expected[i]));
    output.name = case_.output_names[i];
    output.allowance_used = largest_share(result.layers);
  }
}

void FloatJudge::conclude(const LayerFindings& layers, const LayerMap& map,
                          reports::Result& result) const {
  if (layers.status == Status::kFail) {
    result.add_sentence(layers.message);
    return result.worsen(Status::kFail);
  }
  if (!needs_layers()) return;

  if (by_outputs_ == Status::kPass) {
    const bool are_all_seen = !layers.right_outputs.empty() && !map.has_blocks();
    if (are_all_seen || !are_blind()) return;
    result.worsen(Status::kInconclusive);
    result.add_sentence("the outputs vary too little to vouch for the layers");
  } else if (map.layers().size() > 1 && layers.vague_layer.empty() &&
             std::ranges::any_of(layers.right_outputs,
                                 [&](const auto& shown) { return agree_with(shown); })) {
    return overrule_outputs(result);
  } else if (map.layers().size() > 1 && !layers.vague_layer.empty()) {
    result.add_sentence(layers.vague_layer + " is too ill-conditioned to judge by itself");
  }
  if (!layers.message.empty()) result.add_sentence(layers.message);
}

}  // namespace assay::harness
