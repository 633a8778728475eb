#include "harness/minimize/shrink.h"

#include <algorithm>
#include <map>
#include <set>

#include "graph/convert.h"
#include "harness/minimize/operands.h"

namespace assay::harness {
namespace {

/// Bounds on the search, in candidates that the reference and that the backend are given.
constexpr int kMostCandidates = 3000;
constexpr int kMostTrials = 300;

struct Axis {
  std::size_t operand = 0;
  int axis = 0;
};

/// Axes of one size that are cropped together. No op's rules are known here: if a crop breaks
/// one, the reference rejects it.
struct Crop {
  std::int64_t size = 0;
  std::vector<Axis> axes;
  /// Whether that size also changes wherever a setting spells it.
  bool edits_settings = false;
};

/// For each size, from the largest: all its axes, then each pair, then each alone.
std::vector<Crop> list_crops(const Operands& operands) {
  constexpr std::size_t kMostPaired = 6;
  std::map<std::int64_t, std::vector<Axis>, std::greater<>> by_size;
  for (std::size_t i = 0; i < operands.values.size(); ++i) {
    const Shape& shape = operands.values[i].shape();
    for (int axis = 0; axis < shape.rank() && !operands.is_setting[i]; ++axis) {
      if (shape[axis] > 1) by_size[shape[axis]].push_back({i, axis});
    }
  }
  const bool has_settings = std::ranges::count(operands.is_setting, true) > 0;
  std::vector<Crop> crops;
  for (const auto& [size, axes] : by_size) {
    crops.push_back({size, axes});
    if (has_settings) crops.push_back({size, axes, true});
    for (std::size_t i = 0; axes.size() > 2 && axes.size() <= kMostPaired && i < axes.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) crops.push_back({size, {axes[j], axes[i]}});
    }
    for (std::size_t i = 0; axes.size() > 1 && i < axes.size(); ++i) {
      crops.push_back({size, {axes[i]}});
    }
  }
  return crops;
}

/// Faults lie in the whole tiles or in the tail, so each power of two comes with its successor.
std::set<std::int64_t> sizes_below(std::int64_t size) {
  std::set<std::int64_t> sizes;
  for (std::int64_t power = 1; power < size; power *= 2) sizes.insert({power, power + 1});
  sizes.erase(size);
  return sizes;
}

Tensor leading_part(const Tensor& whole, int axis, std::int64_t size) {
  Tensor part(whole.dtype(), whole.shape().with(axis, size));
  const std::int64_t inner = whole.shape().from(axis + 1).element_count();
  const std::int64_t rows = whole.shape().first(axis).element_count();
  for (std::int64_t row = 0; row < rows; ++row) {
    part.copy_from(row * size * inner, whole, row * whole.shape()[axis] * inner, size * inner);
  }
  return part;
}

std::vector<Tensor> apply_crop(const Operands& operands, const Crop& crop, std::int64_t size) {
  std::vector<Tensor> values = operands.values;
  for (const auto& [i, axis] : crop.axes) values[i] = leading_part(values[i], axis, size);
  for (std::size_t i = 0; crop.edits_settings && i < values.size(); ++i) {
    if (!operands.is_setting[i]) continue;
    std::vector<std::int64_t> spelt = to_vector<std::int64_t>(values[i]);
    std::ranges::replace(spelt, crop.size, size);
    values[i] = from_vector(values[i].dtype(), values[i].shape(), spelt);
  }
  return values;
}

class Shrinker {
 public:
  Shrinker(Reduction& reduction, const Subject& subject, const JudgeOptions& options)
      : reduction_(reduction), subject_(subject), options_(options) {}

  /// Tries each crop once, and gives whether one held.
  bool sweep() {
    bool has_shrunk = false;
    // A crop that holds changes the list, but leaves those of larger sizes before it as they were.
    for (std::size_t next = 0;;) {
      const Case piece = reduction_.piece;
      const std::optional<Operands> operands = list_operands(piece, options_);
      if (!operands) return false;
      const std::vector<Crop> crops = list_crops(*operands);
      while (next < crops.size() && !try_crop(*operands, crops[next])) ++next;
      if (next >= crops.size()) return has_shrunk;
      has_shrunk = true;
      while (next > 0 && crops[next - 1].size == crops[next].size) --next;
    }
  }

 private:
  bool try_crop(const Operands& operands, const Crop& crop) {
    for (const std::int64_t size : sizes_below(crop.size)) {
      if (++candidates_ > kMostCandidates || trials_ >= kMostTrials) return false;
      std::optional<Case> candidate = make_candidate(operands, apply_crop(operands, crop, size));
      if (!candidate) continue;
      ++trials_;
      if (keeps_failing(std::move(*candidate))) return true;
    }
    return false;
  }

  static std::optional<Case> make_candidate(const Operands& operands, std::vector<Tensor> values) {
    try {
      Case candidate = operands.rebuild(std::move(values));
      if (std::ranges::count(candidate.expected, 0, &Tensor::size) > 0) return std::nullopt;
      return candidate;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// A backend has many reasons to refuse a shape, so a refusal must keep its words.
  bool keeps_failing(Case candidate) {
    const reports::Result& before = reduction_.result;
    const bool is_refusal = !before.time_ns && before.status != reports::Status::kCrash;
    Reduction smaller = reduction_;
    if (!smaller.try_piece(std::move(candidate), subject_)) return false;
    if (is_refusal && smaller.result.message != before.message) return false;
    reduction_ = std::move(smaller);
    return true;
  }

  Reduction& reduction_;
  const Subject& subject_;
  const JudgeOptions& options_;
  int candidates_ = 0;
  int trials_ = 0;
};

}  // namespace

void shrink_shapes(Reduction& reduction, const Subject& subject, const JudgeOptions& options) {
  // Shapes may be the very point of an expected error, and each time-out is a long wait.
  if (!reduction.why_whole.empty() || reduction.piece.expect_error ||
      reduction.result.status == reports::Status::kTimeout) {
    return;
  }
  for (Shrinker shrinker(reduction, subject, options); shrinker.sweep();) {
  }
}

}  // namespace assay::harness
