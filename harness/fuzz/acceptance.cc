#include "harness/fuzz/acceptance.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "graph/convert.h"

namespace assay::harness::fuzz {
namespace {

struct RankRule {
  /// Separated by spaces.
  std::string_view ops;
  /// If negative, it counts from the end.
  int input;
  int least;
  int most;
};

constexpr std::string_view kScatters =
    "TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate";
constexpr int kAnyRank = 254;

constexpr RankRule kRankRules[] = {
    {"Concat Split", 0, 0, 0},
    {"ConcatV2 SplitV Fill", -1, 0, 0},
    {"Fill", 0, 1, 1},
    {"Reshape", 1, 1, 1},
    {"Sum Mean Prod Max Min All Any", 1, 0, 1},
    {"ScatterNd", 0, 2, kAnyRank},
    {"ScatterNd", 1, 1, kAnyRank},
    {kScatters, 1, 2, kAnyRank},
    {kScatters, 2, 1, kAnyRank},
};

bool is_among(std::string_view op, std::string_view ops) {
  return std::ranges::count(split(ops, ' '), op) > 0;
}

void check_ranks(const Node& node, const std::vector<Wire>& inputs) {
  for (const RankRule& rule : kRankRules) {
    if (!is_among(node.op, rule.ops)) continue;
    const int rank = inputs[rule.input < 0 ? inputs.size() - 1 : rule.input].rank();
    require(rule.least <= rank && rank <= rule.most, "an operand has the wrong rank");
  }
}

void check_layout(const reference::BoundNode& node, const Wire& x) {
  const auto* format = std::get_if<std::string>(node.node.attributes.find("data_format"));
  if (format == nullptr) return;
  if (node.has(reference::kBatchNorm)) {
    require(x.rank() == std::ssize(*format), "the rank is not that of the layout");
  }
  require(*format != "NCHW" || x.rank() >= 3, "it has no image");
}

bool is_double_precision(DType dtype) {
  return dtype == DType::kFloat64 || dtype == DType::kComplex128;
}

}  // namespace

void check_tensorflow_accepts(const reference::BoundNode& node, const std::vector<Wire>& inputs,
                              const Wire& output) {
  const std::string& op = node.node.op;
  check_ranks(node.node, inputs);
  check_layout(node, inputs[0]);
  if (node.has(reference::kConvolution | reference::kPool)) {
    require(output.shape().from(1).element_count() > 0, "the window is larger than the image");
  }
  const bool is_transform = op.find("RFFT") != std::string::npos;
  if (is_transform || is_among(op, "Transpose ConjugateTranspose")) {
    for (const double value : to_vector<double>(inputs[1].value)) {
      require(value >= (is_transform ? 1 : 0), "a length is 0, or an axis negative");
    }
  }
  if (is_transform || is_among(op, "Angle Complex ComplexAbs Imag Real")) {
    require(is_double_precision(inputs[0].dtype()) == is_double_precision(output.dtype()),
            "it changes the precision");
  }
  const DType dtype = inputs[0].dtype();
  require(op != "Add" || !(kUnsigned - DType::kUInt8).has(dtype), "only AddV2 takes the dtype");
  require(op != "Where" || dtype != DType::kFloat16, "it does not take the dtype");
  if (node.has(reference::kMatrixProduct)) {
    require(output.dtype() == dtype || element_size(dtype) == 1, "it changes the dtype");
  }
}

}  // namespace assay::harness::fuzz
