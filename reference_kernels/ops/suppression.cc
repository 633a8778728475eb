// Non-maximum suppression: of boxes that overlap, the one with the highest score stays.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "graph/convert.h"
#include "reference_kernels/ops/box_overlap.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

/// The operands that later versions of the op added, with the values that earlier ones imply.
struct SuppressionRule {
  explicit SuppressionRule(const Call& call) : format(float_format(call.dtype(0))) {
    const auto scalar = [&](int input, double absent) {
      return input < call.input_count() ? format.round(call.real(input)) : absent;
    };
    most_overlap = scalar(3, call.input_count() > 3 ? 0 : call.attribute<float>("iou_threshold"));
    score_floor = scalar(4, -format.largest);
    sigma = scalar(5, 0);
    always_cuts = call.node().declares("always_cuts") && call.attribute<bool>("always_cuts");
    require(0 <= most_overlap && most_overlap <= 1, "iou_threshold must be in [0, 1], not {}",
            most_overlap);
    require(sigma >= 0, "soft_nms_sigma must not be negative, but is {}", sigma);
  }

  FloatFormat format;
  double most_overlap;
  double score_floor;
  /// If positive, an overlap lowers a box's score by a Gaussian and does not remove the box.
  double sigma;
  /// LiteRT's rule: an overlap that reaches the threshold removes a box, whatever sigma is.
  bool always_cuts;
};

struct BoxCandidate {
  std::int32_t box;
  double score;
  std::int64_t precedence;   ///< Among equal scores, the lowest wins.
  std::size_t compared = 0;  ///< How many of the selected boxes the score accounts for.

  bool operator<(const BoxCandidate& other) const {
    return score < other.score || (score == other.score && precedence > other.precedence);
  }
};

/// Accounts for an overlap with a selected box. Returns whether the candidate is still one.
bool survives_overlap(BoxCandidate& candidate, double overlap, const SuppressionRule& rule,
                      Arithmetic& arithmetic) {
  if (rule.always_cuts && overlap >= rule.most_overlap) return false;
  if (rule.sigma == 0) return !(overlap > rule.most_overlap);
  if (overlap == 0) return true;
  const double exponent = overlap * overlap / (2 * rule.sigma);
  candidate.score *= std::exp(-exponent);
  // Exp and Mul round, and Exp magnifies the exponent's roundings. The score moves now, not at the
  // end, because it decides the order of the boxes.
  if (arithmetic.is_perturbed() && candidate.score != 0) {
    candidate.score *= 1 + arithmetic.next_sign() * rule.format.epsilon * (5 + 8 * exponent);
  }
  return candidate.score > rule.score_floor;
}

std::vector<BoxCandidate> select_boxes(const Call& call, std::int64_t most) {
  const SuppressionRule rule(call);
  const std::vector<float> boxes = to_vector<float>(call.input(0));
  const auto corners = [&](const BoxCandidate& c) { return &boxes[std::size_t{4} * c.box]; };

  // The op does not say which of equal scores comes first, and LiteRT differs from TensorFlow.
  std::vector<std::int64_t> precedences(call.input(1).size());
  std::iota(precedences.begin(), precedences.end(), 0);
  call.arithmetic().shuffle(precedences);

  std::priority_queue<BoxCandidate> candidates;
  std::int32_t box = 0;
  for (const double score : to_vector<double>(call.input(1))) {
    if (score > rule.score_floor) candidates.push({box, score, precedences[box]});
    ++box;
  }

  std::vector<BoxCandidate> selected;
  while (std::ssize(selected) < most && !candidates.empty()) {
    call.run().check_deadline();
    BoxCandidate best = candidates.top();
    candidates.pop();
    const double queued_score = best.score;
    bool survives = true;
    while (survives && best.compared < selected.size()) {
      const float overlap = box_overlap(corners(best), corners(selected[best.compared++]));
      survives = survives_overlap(best, rule.format.round(overlap), rule, call.arithmetic());
    }
    if (survives && best.score == queued_score) {
      selected.push_back(best);
    } else if (survives) {
      candidates.push(best);
    }
  }
  return selected;
}

bool pads_selection(const Operands& in) {
  return in.output_count() > 1 && in.attribute<bool>("pad_to_max_output_size");
}

Shapes infer_suppression(const Operands& in) {
  const Shape& scores = in.shape_of_rank(1, 1);
  require(in.shape(0) == Shape{scores[0], 4}, "{0} scores need boxes of shape [{0},4], not {1}",
          scores[0], in.shape(0));
  for (int input = 2; input < in.input_count(); ++input) in.shape_of_rank(input, 0);
  Shapes shapes(in.output_count());
  if (in.output_count() > 1) shapes.back() = Shape{};
  return shapes;
}

void eval_suppression(Call& call) {
  const std::int64_t most = call.integer(2);
  require(most >= 0, "max_output_size must not be negative, but is {}", most);
  const std::vector<BoxCandidate> selected = select_boxes(call, most);
  const std::int64_t count = std::ssize(selected);

  const Shape shape = {pads_selection(call) ? most : count};
  const std::span<std::int32_t> indices = call.allocate(0, shape).data<std::int32_t>();
  for (std::int64_t i = 0; i < count; ++i) indices[i] = selected[i].box;
  if (call.output_count() > 1) call.set_output(call.output_count() - 1, Tensor::scalar(count));
  if (call.output_count() < 3) return;

  Tensor scores(DType::kFloat64, shape);
  for (std::int64_t i = 0; i < count; ++i) scores.data<double>()[i] = selected[i].score;
  call.set_output(1, scores);
}

constexpr OpDef suppression_row(std::string_view name, std::string_view signature,
                                std::string_view attributes) {
  return {name, signature, attributes, {}, kComposed, infer_suppression, eval_suppression};
}

}  // namespace

Family suppression_ops() {
  constexpr std::string_view kTwoDTypes =
      "T: {float16|float32} = float32; T_threshold: {float16|float32} = float32";
  static constexpr OpDef kOps[] = {
      suppression_row(
          "NonMaxSuppression",
          "boxes: float32, scores: float32, max_output_size: int32 -> selected_indices: int32",
          "iou_threshold: float = 0.5"),
      suppression_row("NonMaxSuppressionV2",
                      "boxes: T, scores: T, max_output_size: int32, iou_threshold: T_threshold"
                      " -> selected_indices: int32",
                      kTwoDTypes),
      suppression_row("NonMaxSuppressionV3",
                      "boxes: T, scores: T, max_output_size: int32, iou_threshold: T_threshold,"
                      " score_threshold: T_threshold -> selected_indices: int32",
                      kTwoDTypes),
      suppression_row("NonMaxSuppressionV4",
                      "boxes: T, scores: T, max_output_size: int32, iou_threshold: T_threshold,"
                      " score_threshold: T_threshold"
                      " -> selected_indices: int32, valid_outputs: int32",
                      "T: {float16|float32} = float32; T_threshold: {float16|float32} = float32;"
                      " pad_to_max_output_size: bool = false"),
      suppression_row("NonMaxSuppressionV5",
                      "boxes: T, scores: T, max_output_size: int32, iou_threshold: T,"
                      " score_threshold: T, soft_nms_sigma: T"
                      " -> selected_indices: int32, selected_scores: T, valid_outputs: int32",
                      "T: {float16|float32} = float32; pad_to_max_output_size: bool = false"),
      suppression_row(
          "lite.NonMaxSuppression",
          "boxes: T, scores: T, max_output_size: int32, iou_threshold: T,"
          " score_threshold: T, soft_nms_sigma: T"
          " -> selected_indices: int32, selected_scores: T, valid_outputs: int32",
          "T: {float32}; pad_to_max_output_size: bool = true; always_cuts: bool = true"),
  };
  return kOps;
}

}  // namespace assay::reference
