// Where correct backends give different answers, each of those is admitted, and no other.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using enum reports::Status;

Tensor int32s(const std::vector<int>& values) {
  return Tensor::of<int>({std::ssize(values)}, values);
}

TEST(Jump, AFloorIsOneOfTheTwoValuesThatRunsGave) {
  // 10 · 0.7f is 7 in float32, and just below in float64.
  const Case test = make_case({{"product", "Mul", {{"0"}, {"1"}}}, {"y", "Floor", {{"product"}}}},
                              {floats({10}), floats({0.7F})});
  EXPECT_EQ(status(test, floats({7})), kPass);
  EXPECT_EQ(status(test, floats({6})), kInconclusive);
  for (const float wrong : {5.0F, 6.5F, 8.0F}) EXPECT_EQ(status(test, floats({wrong})), kFail);
}

TEST(Jump, AnIndexIsOneOfThoseThatTie) {
  const Case test = make_case({{"scores", "Exp", {{"0"}}}, {"y", "ArgMax", {{"scores"}, {"1"}}}},
                              {floats({0, 2, 0, 0, 2, 0, 0}), Tensor::scalar(0)});
  for (std::int64_t index = 0; index < 7; ++index) {
    EXPECT_EQ(status(test, Tensor::scalar(index)), index == 1   ? kPass
                                                   : index == 4 ? kInconclusive
                                                                : kFail);
  }
}

TEST(Jump, IsNotALargeIntegerThatRoundingMoves) {
  const Case test = make_case({{"product", "Mul", {{"0"}, {"1"}}},
                               {"y", "Cast", {{"product"}}, {}, {{"DstT", DType::kInt32}}}},
                              {floats({1.1F}), floats({1e7F})});
  EXPECT_EQ(status(test, int32s({11'000'001})), kInconclusive);
  EXPECT_EQ(status(test, int32s({11'000'010})), kFail);
}

TEST(Extremes, ANanInSomeRunsExcusesNoOtherNumber) {
  const Case test = make_case({{"a", "Exp", {{"0"}}},
                               {"b", "Exp", {{"1"}}},
                               {"gap", "Sub", {{"a"}, {"b"}}},
                               {"y", "Sqrt", {{"gap"}}}},
                              {floats({1}), floats({1})});
  EXPECT_EQ(status(test, floats({NAN})), kInconclusive);
  EXPECT_EQ(status(test, floats({5e-4F})), kInconclusive);
  EXPECT_EQ(status(test, floats({0.1F})), kFail);
  EXPECT_EQ(status(test, floats({INFINITY})), kFail);
}

Case hard_swish_of(float x, std::vector<Tensor> stored = {}) {
  return make_case({constant("three", Tensor::scalar(3.0F)),
                    constant("six", Tensor::scalar(6.0F)),
                    {"shifted", "AddV2", {{"0"}, {"three"}}},
                    {"gate", "Relu6", {{"shifted"}}},
                    {"product", "Mul", {{"0"}, {"gate"}}},
                    {"y", "RealDiv", {{"product"}, {"six"}}}},
                   {floats({x})}, std::move(stored));
}

TEST(Extremes, AFusedBackendNeedNotOverflowOnTheWay) {
  const Case test = hard_swish_of(1e38F);
  EXPECT_EQ(status(test, floats({INFINITY})), kPass);
  EXPECT_EQ(status(test, floats({1e38F})), kPass);
  for (const float wrong : {0.0F, 1e37F, -INFINITY, NAN}) {
    EXPECT_EQ(status(test, floats({wrong})), kFail) << wrong;
  }
  EXPECT_EQ(Judge(hard_swish_of(1e38F, {floats({1e38F})}), {}).judge_reference().status, kPass);
}

TEST(Extremes, AResultThatIsFetchedOrComparedMustOverflow) {
  const Node power = {"power", "Exp", {{"0"}}};
  EXPECT_EQ(status(make_case({power}, {floats({100})}), floats({FLT_MAX})), kFail);
  const Case compared = make_case({power, {"y", "IsInf", {{"power"}}}}, {Tensor::scalar(100.0F)});
  EXPECT_EQ(status(compared, Tensor::scalar(false)), kFail);
}

TEST(Pole, AComputedZeroHasEitherSignAndAFedOneItsOwn) {
  const Case computed =
      make_case({{"zero", "Relu", {{"0"}}}, {"y", "Reciprocal", {{"zero"}}}}, {floats({-2})});
  EXPECT_EQ(status(computed, floats({-INFINITY})), kInconclusive);
  EXPECT_EQ(status(computed, floats({0})), kFail);
  const Case fed = make_case({{"y", "Reciprocal", {{"0"}}}}, {floats({0})});
  EXPECT_EQ(status(fed, floats({-INFINITY})), kFail);
}

TEST(Pole, ACancellationMayLandOnZeroOrNearIt) {
  // 3 · 0.1f − 0.3f is 0 in float32, and 7e-9 in float64 or when fused.
  const auto over = [](const std::string& divisor) {
    return make_case({{"product", "Mul", {{"0"}, {"1"}}},
                      {"gap", "Sub", {{"product"}, {"2"}}},
                      {"size", "Abs", {{"gap"}}},
                      {"y", "RealDiv", {{divisor == "gap" ? "0" : "gap"}, {divisor}}}},
                     {floats({3, 3}), floats({0.1F, 0.1F}), floats({0.3F, 0.2F})});
  };
  const Case quotient = over("gap");
  const float other = quotient.expected[0].data<float>()[1];
  for (const float right : {INFINITY, -INFINITY, -4e8F, 1e12F}) {
    EXPECT_NE(status(quotient, floats({right, other})), kFail) << right;
    EXPECT_EQ(status(quotient, floats({right, other * 1.001F})), kFail) << right;
  }
  EXPECT_EQ(Judge(quotient, {}).judge_reference().status, kPass);
  EXPECT_EQ(Judge(over("size"), {}).judge_reference().status, kPass);
}

TEST(Pole, ATermThatRoundingLosesMayLeaveAZeroDivisor) {
  const Case test = make_case({{"sum", "AddV2", {{"0"}, {"1"}}},
                               {"rest", "Sub", {{"sum"}, {"0"}}},
                               {"y", "Reciprocal", {{"rest"}}}},
                              {floats({1}), floats({1e-10F})});
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
  EXPECT_EQ(status(test, floats({1e10F})), kInconclusive);
}

Tensor pooled_pair(float first, float second) {
  return Tensor::of<float>({1, 1, 2, 1}, {first, second});
}

Case max_pool_of(const std::vector<float>& pixels, std::vector<Tensor> stored = {}) {
  const std::vector<std::int64_t> window = {1, 1, 4, 1};
  const Attributes attributes = {
      {"ksize", window}, {"strides", window}, {"padding", std::string("VALID")}};
  return make_case({{"y", "MaxPool", {{"0"}}, {}, attributes}},
                   {Tensor::of<float>({1, 1, 8, 1}, pixels)}, std::move(stored));
}

TEST(OpenNan, APoolMayKeepSkipOrRestartAtIt) {
  // TensorFlow gives 2.
  const Case test = max_pool_of({3, NAN, 2, 1, 4, 5, 7, 6}, {pooled_pair(2, 7)});
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
  EXPECT_EQ(status(test, pooled_pair(2, 7)), kPass);
  EXPECT_EQ(status(test, pooled_pair(3, 7)), kInconclusive);
  EXPECT_EQ(status(test, pooled_pair(2, 6)), kFail);
}

TEST(OpenNan, APoolMayStartFromTheLowestFloat) {
  const float low = -INFINITY;
  const Case test = max_pool_of({NAN, NAN, NAN, NAN, low, low, low, low});
  EXPECT_EQ(status(test, pooled_pair(-FLT_MAX, -FLT_MAX)), kPass);
  EXPECT_EQ(status(test, pooled_pair(NAN, 0)), kFail);
}

TEST(OpenNan, TheOtherSearchesAdmitTensorFlowsAnswers) {
  const Tensor x = floats({3, NAN, 2, 1});
  const Tensor first = int32s({0, 0, 0, 0});
  const auto reference = [](const std::string& op, std::vector<Tensor> inputs,
                            const Tensor& stored) {
    Node node{"y", op};
    while (node.inputs.size() < inputs.size())
      node.inputs.push_back({std::to_string(node.inputs.size())});
    return Judge(make_case({node}, std::move(inputs), {stored}), {}).judge_reference().status;
  };
  EXPECT_EQ(reference("SegmentMax", {x, first}, floats({2})), kPass);
  EXPECT_EQ(reference("UnsortedSegmentMin", {x, first, Tensor::scalar(1)}, floats({1})), kPass);
  EXPECT_EQ(reference("TensorScatterMax", {floats({0}), first.reshaped({4, 1}), x}, floats({2})),
            kPass);
  EXPECT_EQ(reference("TopKV2", {x, Tensor::scalar(2)}, floats({2, 1})), kInconclusive);
  EXPECT_EQ(reference("ArgMax", {x, Tensor::scalar(0)}, Tensor::scalar<std::int64_t>(1)),
            kInconclusive);
  // These propagate it, on every path of TensorFlow's.
  EXPECT_EQ(reference("Max", {x, Tensor::scalar(0)}, Tensor::scalar(3.0F)), kFail);
  EXPECT_EQ(reference("Relu", {x}, floats({3, 0, 2, 1})), kFail);
}

TEST(OpenNan, AConvolutionMaySkipPaddingUnderAnInfiniteWeight) {
  const Attributes attributes = {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}},
                                 {"padding", std::string("SAME")}};
  const Case test = make_case({{"y", "Conv2D", {{"0"}, {"1"}}, {}, attributes}},
                              {pooled_pair(1, 2), Tensor::of<float>({1, 2, 1, 1}, {3, INFINITY})});
  EXPECT_EQ(status(test, pooled_pair(INFINITY, NAN)), kPass);
  EXPECT_EQ(status(test, pooled_pair(INFINITY, 6)), kPass);
  EXPECT_EQ(status(test, pooled_pair(3, 6)), kFail);
}

TEST(OpenInteger, ACastOutOfRangeMayGiveAny) {
  const Case test = make_case({{"y", "Cast", {{"0"}}, {}, {{"DstT", DType::kInt32}}}},
                              {floats({NAN, 3e9F, 2.5F})});
  EXPECT_EQ(status(test, int32s({INT32_MIN, INT32_MIN, 2})), kInconclusive);
  EXPECT_EQ(status(test, int32s({0, INT32_MAX, 3})), kFail);
}

TEST(OpenInteger, AShiftBeyondTheWidthMayGiveAny) {
  const Case test =
      make_case({{"y", "LeftShift", {{"0"}, {"1"}}}}, {int32s({1, 1}), int32s({33, 3})});
  EXPECT_EQ(status(test, int32s({2, 8})), kInconclusive);
  EXPECT_EQ(status(test, int32s({2, 4})), kFail);
}

TEST(OpenOrder, EitherUpdateOfOnePlaceMayStay) {
  const Case test = make_case({{"y", "TensorScatterUpdate", {{"0"}, {"1"}, {"2"}}}},
                              {floats({0}), Tensor::of<int>({2, 1}, {0, 0}), floats({5, 9})});
  EXPECT_EQ(status(test, floats({9})), kPass);
  EXPECT_EQ(status(test, floats({5})), kInconclusive);
  EXPECT_EQ(status(test, floats({7})), kFail);
}

TEST(OpenOrder, EitherOfEqualScoresMaySuppressTheOther) {
  const Tensor boxes = Tensor::of<float>({3, 4}, {0, 0, 4, 4, 0, 0, 4, 3, 0, 0, 3, 4});
  const Case test = make_case({{"y", "NonMaxSuppressionV2", {{"0"}, {"1"}, {"2"}, {"3"}}}},
                              {boxes, floats({2, 1, 2}), Tensor::scalar(3), Tensor::scalar(0.5F)});
  EXPECT_EQ(status(test, int32s({0})), kPass);
  EXPECT_EQ(status(test, int32s({2})), kInconclusive);
  EXPECT_EQ(status(test, int32s({1})), kFail);
}

Case top_three(bool sorted, std::vector<Node> nodes = {}) {
  nodes.insert(nodes.begin(), {"top", "TopKV2", {{"0"}, {"1"}}, {}, {{"sorted", sorted}}});
  return make_case(std::move(nodes), {floats({4, 9, 1, 7, 2}), Tensor::scalar(3)});
}

TEST(OpenOrder, AnUnsortedTopKIsJudgedAsPairsInAnyOrder) {
  Case test = top_three(false);
  test.job.fetches.push_back({"top", 1});
  test.output_names.emplace_back("top:1");
  test.expected = {floats({7, 4, 9}), int32s({3, 0, 1})};
  const auto judged = [&](const Tensor& values, const Tensor& indices) {
    return Judge(test, {}).judge({.outputs = {values, indices}}).status;
  };
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
  EXPECT_EQ(judged(floats({4, 7, 9}), int32s({0, 3, 1})), kPass);
  EXPECT_EQ(judged(floats({4, 7, 9}), int32s({3, 0, 1})), kFail);
  EXPECT_EQ(judged(floats({2, 7, 9}), int32s({4, 3, 1})), kFail);
  EXPECT_EQ(status(top_three(true), floats({4, 7, 9})), kFail);
}

TEST(OpenOrder, PassesOnToWhatFollows) {
  EXPECT_EQ(status(top_three(false, {{"y", "Neg", {{"top"}}}}), floats({-4, -9, -7})), kPass);
  const Case running =
      top_three(false, {constant("axis", Tensor::scalar(0)), {"y", "Cumsum", {{"top"}, {"axis"}}}});
  EXPECT_EQ(status(running, floats({4, 11, 20})), kInconclusive);
  EXPECT_EQ(status(running, floats({4, 11, 21})), kFail);
}

TEST(HostSpeed, ChangesNoVerdict) {
  // The fixed rule would fail the first, and pass the second.
  const Case test = scaled_difference(floats({10001.5F, 2.1F}), floats({10000.1F, 1}));
  const std::span<const float> right = test.expected[0].data<float>();
  Judge hurried(test, {.timeout = backends::Seconds(1e-12)});
  const reports::Result result = hurried.judge({.outputs = {floats({right[0] + 2e-3F, right[1]})}});
  EXPECT_EQ(result.status, kPass);
  EXPECT_EQ(result.rule, "derived");
  EXPECT_EQ(hurried.judge({.outputs = {floats({right[0], right[1] + 1e-5F})}}).status, kFail);
}

TEST(HostSpeed, APerturbedRunThatNeverEndsIsLeftOut) {
  // Counts in thirds of 3 until it is at exactly 2.
  const Attributes frame = {{"frame_name", std::string("loop")}};
  const Attributes invariant = {{"frame_name", std::string("loop")}, {"is_constant", true}};
  const Case test = make_case({{"third", "RealDiv", {{"1"}, {"1"}}},
                               {"start", "Enter", {{"0"}}, {}, frame},
                               {"step", "Enter", {{"third"}}, {}, invariant},
                               {"end", "Enter", {{"2"}}, {}, invariant},
                               {"count", "Merge", {{"start"}, {"next"}}},
                               {"differs", "NotEqual", {{"count"}, {"end"}}},
                               {"goes_on", "LoopCond", {{"differs"}}},
                               {"switch", "Switch", {{"count"}, {"goes_on"}}},
                               {"sum", "AddV2", {{"switch", 1}, {"step"}}},
                               {"next", "NextIteration", {{"sum"}}},
                               {"y", "Exit", {{"switch"}}}},
                              {Tensor::scalar(0.0F), Tensor::scalar(3.0F), Tensor::scalar(2.0F)});
  const reports::Result result = verdict(test, Tensor::scalar(3.0F));
  EXPECT_EQ(result.status, kFail);
  EXPECT_EQ(result.rule, "derived");
}

}  // namespace
}  // namespace assay::harness::judged
