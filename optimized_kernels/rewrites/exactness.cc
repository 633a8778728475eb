#include "optimized_kernels/rewrites/exactness.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "optimized_kernels/operators/f32/elementwise.h"

namespace assay::optimized {
namespace {

std::span<const float> constant_floats(const Edge& edge) {
  if (!edge.constant || edge.dtype != DType::kFloat32) return {};
  return edge.constant->data<float>();
}

/// People choose numbers of few bits, and repeat them. Training does neither.
bool is_irregular(std::span<const float> values) {
  constexpr std::uint32_t kBeyondSixBits = (1 << 18) - 1;
  std::size_t irregular = 0;
  float last = 0;
  for (const float value : values) {
    irregular += (std::bit_cast<std::uint32_t>(value) & kBeyondSixBits) != 0 &&
                 std::abs(value) != std::abs(last);
    last = value;
  }
  return 2 * irregular > values.size();
}

bool has_both_signs(std::span<const float> values) {
  const auto positive = std::ranges::count_if(values, [](float x) { return x > 0; });
  const auto negative = std::ranges::count_if(values, [](float x) { return x < 0; });
  return 8 * std::min(positive, negative) > positive + negative;
}

/// Whether it jumps, or has no bound to its slope.
bool is_abrupt(Unary function) {
  using enum Unary;
  constexpr Unary kAbrupt[] = {kCeil, kFloor, kLog, kReciprocal, kRsqrt, kSqrt};
  return std::ranges::count(kAbrupt, function) > 0;
}

bool is_abrupt(Binary function, bool has_constant_on_the_right) {
  const bool divides = function == Binary::kDiv || function == Binary::kDivNoNan;
  return function == Binary::kPow || (divides && !has_constant_on_the_right);
}

bool is_abrupt(const Link& link, const Step& chain) {
  if (const auto* call = std::get_if<UnaryCall>(&link.function)) return is_abrupt(call->function);
  const Link::Operand& right = link.operands[1];
  return is_abrupt(std::get<Binary>(link.function),
                   !right.is_link && chain.input(right.index).constant);
}

/// Whether a small error in a float input stays small. An op that is not known here may magnify it.
bool is_smooth(const Step& step) {
  if (const auto call = f32::unary_of(step)) return !is_abrupt(call->function);
  if (const auto function = f32::binary_of(step)) {
    return !is_abrupt(*function, step.input(1).constant.has_value());
  }
  if (const auto* chain = std::get_if<ChainLinks>(&step.detail)) {
    return std::ranges::none_of(chain->links,
                                [&](const Link& link) { return is_abrupt(link, step); });
  }
  static constexpr std::string_view kOthers[] = {"BatchToSpaceND",
                                                 "Concat",
                                                 "ConcatV2",
                                                 "DepthToSpace",
                                                 "GatherV2",
                                                 "LogSoftmax",
                                                 "Max",
                                                 "Mean",
                                                 "Min",
                                                 "MirrorPad",
                                                 "OverlapAdd",
                                                 "Pack",
                                                 "Pad",
                                                 "PadV2",
                                                 "ResizeBilinear",
                                                 "ResizeNearestNeighbor",
                                                 "ReverseV2",
                                                 "ScaledSoftmax",
                                                 "Slice",
                                                 "Softmax",
                                                 "SpaceToBatchND",
                                                 "SpaceToDepth",
                                                 "Split",
                                                 "SplitV",
                                                 "StridedSlice",
                                                 "Sum",
                                                 "Tile",
                                                 "Transpose",
                                                 "Unpack"};
  using enum reference::Traits;
  return std::ranges::count(kOthers, step.op) > 0 ||
         (step.outputs.size() == 1 &&
          step.has(kReshape | kConvolution | kTransposedConvolution | kMatrixProduct | kPool));
}

/// Whether an input of zeros gives no zero.
bool hides_zeros(const Step& step) {
  const std::optional<UnaryCall> last =
      step.fusion.activation ? step.fusion.activation : f32::unary_of(step);
  return step.op.ends_with("Softmax") || (last && last->function == Unary::kSigmoid);
}

Exactness exactness_of_inputs(const Step& step) {
  return is_smooth(step) ? exactness_of_sums(step) : Exactness::kValues;
}

}  // namespace

bool is_trained_filter(const Edge& filter) {
  const std::span<const float> weights = constant_floats(filter);
  return 16 * std::ranges::count(weights, 0.0F) < std::ssize(weights) && has_both_signs(weights) &&
         is_irregular(weights);
}

Exactness exactness_of_sums(const Step& layer) {
  Exactness asked = Exactness::kNone;
  for (const EdgePtr& output : layer.outputs) asked = std::max(asked, output->exactness);
  const Fusion& fusion = layer.fusion;
  if (fusion.activation && is_abrupt(fusion.activation->function)) asked = Exactness::kValues;
  if (asked == Exactness::kZeros && hides_zeros(layer)) return Exactness::kNone;
  if (asked == Exactness::kNone || !fusion.bias) return asked;

  // A smaller bias is an epsilon, which only guards a zero.
  constexpr float kSmallestBias = 1e-5F;
  const std::span<const float> bias = constant_floats(layer.input(*fusion.bias));
  const auto large =
      std::ranges::count_if(bias, [](float b) { return std::abs(b) > kSmallestBias; });
  if (2 * large <= std::ssize(bias) || std::ranges::count(bias, 0.0F) > 0) return asked;
  if (asked == Exactness::kZeros) return Exactness::kNone;
  const bool is_trained = is_irregular(bias) && has_both_signs(constant_floats(layer.input(1)));
  return is_trained ? Exactness::kNone : asked;
}

void mark_exactness(Program& program) {
  const auto ask = [](const EdgePtr& edge, Exactness asked) {
    edge->exactness = std::max(edge->exactness, asked);
  };
  for (const EdgePtr& result : program.results) {
    ask(result, program.has_remainder ? Exactness::kValues : Exactness::kZeros);
  }
  std::for_each(program.steps.rbegin(), program.steps.rend(), [&](const Step& step) {
    const Exactness asked = exactness_of_inputs(step);
    for (const EdgePtr& input : step.inputs) ask(input, asked);
  });
}

}  // namespace assay::optimized
