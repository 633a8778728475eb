// What every correct backend computes exactly does not move, and no run leaves an op's range. So
// the verdict still sees the faults behind a mask or a silent frame.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "graph/convert.h"
#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using enum reports::Status;

Tensor scaled_by(const Tensor& x, float factor) {
  Tensor product = x.clone();
  for (float& element : product.data<float>()) element *= factor;
  return product;
}

void expect_sharp_verdict(const Case& test, float error, const reference::Freedom& freedom = {}) {
  const Tensor& right = test.expected[0];
  EXPECT_EQ(Judge(test, {}).judge_reference().status, kPass);
  EXPECT_EQ(status(test, scaled_by(right, 1 + error), freedom), kFail);
  EXPECT_EQ(status(test, scaled_by(right, 0), freedom), kFail);
  EXPECT_EQ(status(test, scaled_by(right, NAN), freedom), kFail);
}

/// A softmax of logits plus "bias", which `nodes` make of the mask "1", "one" and "huge".
Case masked_softmax(std::vector<Node> nodes, float huge, const Tensor& mask = floats({1, 1, 0})) {
  nodes.insert(nodes.end(), {constant("one", Tensor::scalar(1.0F)),
                             constant("huge", Tensor::scalar(huge)),
                             {"logits", "AddV2", {{"0"}, {"bias"}}},
                             {"y", "Softmax", {{"logits"}}}});
  return make_case(std::move(nodes), {floats({0.3F, -1.7F, 0.9F}), mask});
}

std::vector<Node> usual_mask() {
  return {{"hidden", "Sub", {{"one"}, {"1"}}}, {"bias", "Mul", {{"hidden"}, {"huge"}}}};
}

TEST(AttentionMask, HidesNoFaultInAnyOfItsForms) {
  const std::vector<Node> forms[] = {
      usual_mask(),
      {{"shown", "Mul", {{"1"}, {"huge"}}}, {"bias", "Sub", {{"huge"}, {"shown"}}}},
      {{"both", "Mul", {{"1"}, {"1"}}},
       {"hidden", "Sub", {{"one"}, {"both"}}},
       {"bias", "Mul", {{"hidden"}, {"huge"}}}},
      {constant("axis", Tensor::scalar(0)),
       {"so_far", "Cumprod", {{"1"}, {"axis"}}},
       {"hidden", "Sub", {{"one"}, {"so_far"}}},
       {"twice", "AddV2", {{"hidden"}, {"hidden"}}},
       {"bias", "Mul", {{"twice"}, {"huge"}}}}};
  for (const std::vector<Node>& form : forms) {
    for (const float huge : {-1e4F, -1e9F, -FLT_MAX}) {
      SCOPED_TRACE(fmt::format("{} nodes, {}", form.size(), huge));
      expect_sharp_verdict(masked_softmax(form, huge), 2e-5F);
    }
  }
}

TEST(AttentionMask, OfTheLowestFloatMayHideAWholeRow) {
  expect_sharp_verdict(masked_softmax(usual_mask(), -FLT_MAX, floats({0, 0, 0})), 2e-5F);
}

TEST(AttentionMask, IsExactIn16BitsToo) {
  expect_sharp_verdict(masked_softmax(usual_mask(), -1e4F), 0.05F, {.fp16 = true});
  // That constant is infinite in float16, so NaN is an honest answer. A wrong number is not.
  const Case overflowing = masked_softmax(usual_mask(), -1e9F);
  EXPECT_EQ(status(overflowing, scaled_by(overflowing.expected[0], 1.05F), {.fp16 = true}), kFail);
  expect_sharp_verdict(masked_softmax(usual_mask(), -1e9F), 0.3F, {.bf16 = true});
}

TEST(ExactResult, TheLengthOfAMaskIsOneInteger) {
  const Case test = make_case({constant("axis", Tensor::scalar(0)),
                               constant("one", Tensor::scalar(1.0F)),
                               {"length", "Sum", {{"0"}, {"axis"}}},
                               {"last", "Sub", {{"length"}, {"one"}}},
                               {"y", "Cast", {{"last"}}, {}, {{"DstT", DType::kInt32}}}},
                              {floats({1, 1, 1, 1, 1, 1, 1, 0, 0})});
  EXPECT_EQ(status(test, Tensor::scalar(6)), kPass);
  EXPECT_EQ(status(test, Tensor::scalar(5)), kFail);
  EXPECT_EQ(status(test, Tensor::scalar(5), {.fp16 = true}), kFail);
}

TEST(ExactResult, IsNotASumThatItsDTypeCannotCount) {
  const Case test = make_case({{"y", "Sum", {{"0"}, {"1"}}}},
                              {floats({0x1p24F, 1, 1, -0x1p24F}), Tensor::scalar(0)});
  EXPECT_NE(status(test, Tensor::scalar(0.0F)), kFail);
}

/// (x − mean)·gain + offset, with all but x constant.
Case normalization_of(float x, float mean, float gain, float offset) {
  return make_case({constant("mean", Tensor::scalar(mean)),
                    constant("gain", Tensor::scalar(gain)),
                    constant("offset", Tensor::scalar(offset)),
                    {"centred", "Sub", {{"0"}, {"mean"}}},
                    {"scaled", "Mul", {{"centred"}, {"gain"}}},
                    {"y", "AddV2", {{"scaled"}, {"offset"}}}},
                   {floats({x})});
}

TEST(Regrouping, AProductMayBeDistributedFusedAndFolded) {
  for (const float mean : {1.0F, 123.0F, 127.5F, 128.0F}) {
    for (const float x : {mean, mean + 1}) {
      for (const float offset : {0.0F, 1e-3F}) {
        const float gain = 0.7F;
        const Case test = normalization_of(x, mean, gain, offset);
        EXPECT_NE(status(test, floats({std::fma(x, gain, offset - mean * gain)})), kFail)
            << x << " - " << mean << ", + " << offset;
      }
    }
  }
}

TEST(Regrouping, AMeanMayScaleItsTerms) {
  const Case test =
      make_case({{"y", "Mean", {{"0"}, {"1"}}}}, {floats({1000, -999, -1}), Tensor::scalar(0)});
  EXPECT_NE(status(test, Tensor::scalar(1000 / 3.0F - 999 / 3.0F - 1 / 3.0F)), kFail);
}

TEST(Regrouping, AProductsSumMayStartFromItsBias) {
  const Case test = make_case(
      {{"product", "MatMul", {{"0"}, {"1"}}}, {"y", "AddV2", {{"product"}, {"2"}}}},
      {Tensor::of<float>({1, 2}, {100, -100}), Tensor::of<float>({2, 1}, {3, 3}), floats({0.1F})});
  EXPECT_EQ(status(test, Tensor::of<float>({1, 1}, {0.1F + 300 - 300})), kPass);
}

/// The sum of `function` over "x", which `nodes` make of 64 copies of `input` and then 0.7.
Case total_of(const std::string& function, std::vector<Node> nodes, float input) {
  std::vector<float> column(64, input);
  column.push_back(0.7F);
  nodes.insert(nodes.end(), {constant("rows", Tensor::scalar(0)),
                             constant("columns", Tensor::scalar(1)),
                             constant("one", Tensor::scalar(1.0F)),
                             {"each", function, {{"x"}}},
                             {"y", "Sum", {{"each"}, {"rows"}}}});
  return make_case(std::move(nodes), {Tensor::of<float>({65, 1}, column)});
}

TEST(Range, NoRunLeavesItAndSoBlindsWhatFollows) {
  const Case tests[] = {
      total_of("Sqrt", {{"power", "Square", {{"0"}}}, {"x", "Sum", {{"power"}, {"columns"}}}},
               1e-25F),
      total_of("Sqrt", {{"x", "Sigmoid", {{"0"}}}}, -40),
      total_of("Sqrt", {{"x", "Softplus", {{"0"}}}}, -40),
      total_of("Sqrt", {{"x", "Tanh", {{"0"}}}}, 0),
      total_of("Asin", {{"x", "Tanh", {{"0"}}}}, 40),
      total_of("Acos", {{"x", "Identity", {{"0"}}}}, 1),
      total_of("Asin", {{"x", "Softmax", {{"0"}}}}, 3),
      total_of("Sqrt",
               {{"e", "Exp", {{"0"}}},
                constant("first", Tensor::scalar(64)),
                {"top", "GatherV2", {{"e"}, {"first"}, {"rows"}}},
                {"tiled", "Maximum", {{"e"}, {"top"}}},
                {"gap", "Sub", {{"tiled"}, {"top"}}},
                {"root", "Sqrt", {{"gap"}}},
                {"x", "AddV2", {{"root"}, {"one"}}}},
               0.1F)};
  for (const Case& test : tests) {
    SCOPED_TRACE(&test - tests);
    expect_sharp_verdict(test, 0.3F);
  }
}

}  // namespace
}  // namespace assay::harness::judged
