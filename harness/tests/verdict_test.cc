#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>

#include "graph/convert.h"
#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using testing::HasSubstr;
using enum reports::Status;

constexpr float kUlpOfOne = 0x1p-23F;

Case copy_of(const Tensor& x) { return make_case({{"y", "Identity", {{"0"}}}}, {x}); }

Case square_of(const Tensor& x) { return make_case({{"y", "Square", {{"0"}}}}, {x}); }

/// Its allowance is 4ε.
Case root_of_one(std::vector<Tensor> stored = {}) {
  return make_case({{"y", "Sqrt", {{"0"}}}}, {floats({1})}, std::move(stored));
}

/// floor(x / 1), which rounding decides if x is whole.
Case floor_of_quotient(const Tensor& x) {
  return make_case({{"quotient", "RealDiv", {{"0"}, {"1"}}},
                    {"y", "Cast", {{"quotient"}}, {}, {{"DstT", DType::kInt32}}}},
                   {x, floats({1})});
}

TEST(DerivedRule, AnExactMatchNeedsNoPerturbedRun) {
  const reports::Result result = verdict(square_of(floats({3})), floats({9}));
  EXPECT_EQ(result.status, kPass);
  EXPECT_EQ(result.rule, "derived");
  EXPECT_EQ(result.perturbed_runs, 0);
}

TEST(DerivedRule, AllowsTwiceTheFurthestRun) {
  const Case test = root_of_one();
  EXPECT_NEAR(verdict(test, floats({1 + 2 * kUlpOfOne})).outputs[0].allowance_used, 0.5, 1e-6);
  EXPECT_EQ(status(test, floats({1 + 4 * kUlpOfOne})), kPass);
  EXPECT_EQ(status(test, floats({1 - 4 * kUlpOfOne})), kPass);
  const reports::Result outside = verdict(test, floats({1 + 5 * kUlpOfOne}));
  EXPECT_EQ(outside.status, kFail);
  EXPECT_NEAR(outside.outputs[0].allowance_used, 1.25, 1e-6);
  EXPECT_EQ(outside.perturbed_runs, 32);
}

TEST(DerivedRule, AllowsMovedDataOnlyFourSmallestNormals) {
  const Case test = copy_of(floats({1, 0}));
  EXPECT_EQ(status(test, floats({1 + kUlpOfOne, 0})), kFail);
  EXPECT_EQ(status(test, floats({1, -0.0F})), kPass);
  EXPECT_EQ(status(test, floats({1, 4 * FLT_MIN})), kPass);
  EXPECT_EQ(status(test, floats({1, 5 * FLT_MIN})), kFail);
}

TEST(DerivedRule, AllowsForCancellationElementByElement) {
  const Case test = scaled_difference(floats({10001, 3}), floats({10000, 1}));
  EXPECT_EQ(status(test, floats({1.002F, 2})), kPass);
  const reports::Result result = verdict(test, floats({1.002F, 2.00001F}));
  EXPECT_EQ(result.status, kFail);
  EXPECT_EQ(result.outputs[0].differing, 1);
  EXPECT_THAT(result.outputs[0].worst_index, testing::ElementsAre(1));
}

TEST(DerivedRule, IntegersBooleansAndStringsMustMatch) {
  const std::int64_t big = std::int64_t{1} << 60;
  const std::pair<Tensor, Tensor> near_misses[] = {
      {Tensor::scalar(1000), Tensor::scalar(1001)},
      {Tensor::scalar(big), Tensor::scalar(big + 1)},
      {Tensor::scalar(true), Tensor::scalar(false)},
      {Tensor::scalar(std::string("a\0b", 3)), Tensor::scalar(std::string("a\0c", 3))}};
  for (const auto& [right, wrong] : near_misses) {
    EXPECT_EQ(status(copy_of(right), right), kPass);
    EXPECT_EQ(status(copy_of(right), wrong), kFail);
  }
}

TEST(DerivedRule, NanAndInfinitiesMatchOnlyThemselves) {
  const float values[] = {NAN, INFINITY, -INFINITY, 0, FLT_MAX};
  for (const float& stored : values) {
    for (const float& actual : values) {
      EXPECT_EQ(status(copy_of(floats({stored})), floats({actual})),
                &stored == &actual ? kPass : kFail)
          << actual << " for " << stored;
    }
  }
}

TEST(DerivedRule, JudgesBothPartsOfAComplexNumber) {
  using Number = std::complex<float>;
  const Case test = square_of(Tensor::scalar(Number(1, 0)));
  EXPECT_EQ(status(test, Tensor::scalar(Number(1, kUlpOfOne))), kPass);
  EXPECT_EQ(status(test, Tensor::scalar(Number(1, 3 * kUlpOfOne))), kFail);
}

TEST(DerivedRule, AWrongDTypeOrShapeFails) {
  const Case test = copy_of(floats({1}));
  EXPECT_EQ(status(test, Tensor::scalar(1.0F)), kFail);
  EXPECT_EQ(status(test, convert(floats({1}), DType::kFloat64)), kFail);
}

TEST(Inconclusive, IfAnIntegerThatRoundingMovesDiffers) {
  const Case test = floor_of_quotient(floats({3, 1.5, 2.5, 3.5}));
  const reports::Result result = verdict(test, Tensor::of<int>({4}, {2, 1, 2, 3}));
  EXPECT_EQ(result.status, kInconclusive);
  EXPECT_EQ(result.outputs[0].unchecked, 0);
  EXPECT_EQ(status(test, Tensor::of<int>({4}, {1, 1, 2, 3})), kFail);
  EXPECT_EQ(status(test, Tensor::of<int>({4}, {4, 1, 2, 3})), kFail);
  EXPECT_EQ(status(test, Tensor::of<int>({4}, {3, 1, 2, 3})), kPass);
}

TEST(Inconclusive, NeverHidesAFailure) {
  EXPECT_EQ(status(floor_of_quotient(floats({3, 1.5})), Tensor::of<int>({2}, {2, 2})), kFail);
}

TEST(Inconclusive, IfRunsDisagreeOnOverflow) {
  const Case test = make_case({{"y", "RealDiv", {{"0"}, {"1"}}}}, {floats({FLT_MAX}), floats({1})});
  EXPECT_EQ(status(test, floats({INFINITY})), kInconclusive);
}

TEST(Inconclusive, IfAnAllowedDifferenceExceedsATenthOfTheRms) {
  // The result is 1, and its allowance 4.
  const Case test = scaled_difference(floats({0x1p23F + 1}), floats({0x1p23F}));
  EXPECT_EQ(status(test, floats({1.09F})), kPass);
  EXPECT_EQ(status(test, floats({1.11F})), kInconclusive);
  EXPECT_EQ(status(test, floats({6})), kFail);
}

TEST(StoredOutputs, OutsideTheAllowanceFailTheReferenceAndBecomeTheCenter) {
  const Case test = root_of_one({floats({1.5})});
  const reports::Result reference = Judge(test, {}).judge_reference();
  EXPECT_EQ(reference.status, kFail);
  EXPECT_THAT(reference.message, HasSubstr("stored outputs disagree"));
  EXPECT_EQ(status(test, floats({1.5F + kUlpOfOne})), kPass);
  EXPECT_EQ(status(test, floats({1.5F + 5 * kUlpOfOne})), kFail);
  EXPECT_EQ(status(test, floats({1})), kFail);
}

TEST(StoredOutputs, InsideTheAllowanceDoNotMoveIt) {
  const Case test = root_of_one({floats({1 + 4 * kUlpOfOne})});
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
  EXPECT_EQ(status(test, floats({1 + 5 * kUlpOfOne})), kFail);
}

TEST(Prefix, IsTheShortestThatAdmitsTheBackendAndTheStoredOutputs) {
  EXPECT_EQ(verdict(root_of_one(), floats({1 + kUlpOfOne})).perturbed_runs, 1);
  EXPECT_EQ(verdict(root_of_one({floats({1 + kUlpOfOne})}), floats({1})).perturbed_runs, 1);
  // Only run 1, which moves down, gives 2.
  EXPECT_EQ(verdict(floor_of_quotient(floats({3})), Tensor::of<int>({1}, {2})).perturbed_runs, 2);
}

TEST(Prefix, DoesNotDependOnOtherBackends) {
  // The second element's two moves offset each other in runs 0 and 1, so later runs widen it.
  const Case test = make_case({{"y", "Exp", {{"0"}}}}, {floats({0, -3})});
  const Tensor actual = floats({1, std::nextafter(test.expected[0].data<float>()[1], 1.0F)});
  const reports::Result alone = verdict(test, actual);

  Judge shared(test, {});
  EXPECT_EQ(shared.judge({.outputs = {floats({5, 5})}}).perturbed_runs, 32);
  EXPECT_EQ(shared.judge({.outputs = {floats({5, 5})}}, {.fp16 = true}).perturbed_runs, 32);
  const reports::Result after_others = shared.judge({.outputs = {actual}});
  EXPECT_EQ(after_others.status, kPass);
  EXPECT_EQ(after_others.perturbed_runs, alone.perturbed_runs);
  EXPECT_EQ(after_others.outputs[0].allowance_used, alone.outputs[0].allowance_used);
}

TEST(Prefix, LeavesOutARunThatFailsOrChangesAShape) {
  const Tensor denormal = floats({0, 1e-40F});
  const Case changes_shape = make_case({{"y", "Unique", {{"0"}}}}, {denormal});
  EXPECT_EQ(status(changes_shape, floats({0, 1})), kFail);
  // A run that moves the quotient up takes the index out of range.
  const Case fails = make_case({{"quotient", "RealDiv", {{"0"}, {"0"}}},
                                {"up", "Ceil", {{"quotient"}}},
                                {"index", "Cast", {{"up"}}, {}, {{"DstT", DType::kInt32}}},
                                {"y", "Gather", {{"1"}, {"index"}}}},
                               {floats({1}), floats({5, 7})});
  const reports::Result result = verdict(fails, floats({8}));
  EXPECT_EQ(result.status, kFail);
  EXPECT_EQ(result.rule, "derived");
}

TEST(FixedRule, AllowsAtolPlusRtolOfTheStoredValue) {
  const Case test = copy_of(floats({8}));
  Judge judge(test, {.tolerance = Tolerance{.atol = 0.5, .rtol = 0.125}});
  const reports::Result result = judge.judge({.outputs = {floats({9.5})}});
  EXPECT_EQ(result.status, kPass);
  EXPECT_EQ(result.rule, "fixed");
  EXPECT_EQ(result.message, "");
  EXPECT_EQ(judge.judge({.outputs = {floats({6.5})}}).status, kPass);
  EXPECT_EQ(judge.judge({.outputs = {floats({9.51F})}}).status, kFail);
}

TEST(FixedRule, StillWantsIntegersAndInfinitiesExactly) {
  const JudgeOptions loose{.tolerance = Tolerance{.atol = 100, .rtol = 1}};
  const Case integer = copy_of(Tensor::scalar(1000));
  EXPECT_EQ(Judge(integer, loose).judge({.outputs = {Tensor::scalar(1009)}}).status, kFail);
  const Case infinity = copy_of(floats({INFINITY}));
  EXPECT_EQ(Judge(infinity, loose).judge({.outputs = {floats({0})}}).status, kFail);
}

TEST(FixedRule, AppliesAndSaysSoWhereTheReferenceCannotRun) {
  const Case test = make_case({{"y", "VendorOp", {{"0"}}}}, {floats({1})}, {floats({1})});
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kUnsupported);
  const reports::Result result = verdict(test, floats({1.00019F}));
  EXPECT_EQ(result.status, kPass);
  EXPECT_EQ(result.rule, "fixed");
  EXPECT_THAT(result.message, testing::AllOf(HasSubstr("fixed rule"), HasSubstr("VendorOp")));
  EXPECT_EQ(status(test, floats({1.00021F})), kFail);
}

TEST(Uncertainty, WidensTheAllowanceAndTheThresholdOfDoubt) {
  Case test = copy_of(floats({0}));
  EXPECT_EQ(status(test, floats({0.9e-9F})), kFail);
  test.uncertainty = 1e-9;
  EXPECT_EQ(status(test, floats({0.9e-9F})), kPass);
  EXPECT_EQ(status(test, floats({3.1e-9F})), kFail);
}

TEST(Uncertainty, OfAnInputIsCarriedThroughTheGraph) {
  // TensorFlow saw 1.0004e-6, and the zip says 0.000001000.
  Case test = make_case({{"y", "Reciprocal", {{"0"}}}}, {floats({1e-6F})}, {floats({999600})});
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kFail);
  test.uncertainty = 1e-9;
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
}

}  // namespace
}  // namespace assay::harness::judged
