// A backend may start a sum of products from its bias. Each addition then rounds at the scale of
// the bias, which shows in a channel whose weights have all but died.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using enum reports::Status;

constexpr int kTerms = 64;
constexpr float kBias = 1.25F;
/// Added to the bias, each is rounded up to a whole ulp.
constexpr float kTerm = 0.8F * FLT_EPSILON;

Tensor image(float value) { return Tensor::of<float>({1, 1, 1, 1}, {value}); }

/// "sum" is a convolution of kTerms terms, and "1" is the bias as a feed.
Case biased_by(std::vector<Node> nodes) {
  nodes.insert(
      nodes.begin(),
      {constant("filter", Tensor::of<float>({1, 1, kTerms, 1}, std::vector(kTerms, kTerm))),
       constant("bias", floats({kBias})),
       constant("zero", floats({0})),
       constant("one", floats({1})),
       {"sum",
        "Conv2D",
        {{"0"}, {"filter"}},
        {},
        {{"strides", std::vector<std::int64_t>(4, 1)}, {"padding", std::string("VALID")}}}});
  return make_case(
      std::move(nodes),
      {Tensor::of<float>({1, 1, 1, kTerms}, std::vector(kTerms, 1.0F)), floats({kBias})});
}

float sum_from_bias() {
  float sum = kBias;
  for (int i = 0; i < kTerms; ++i) sum += kTerm;
  return sum;
}

Node batch_norm(std::string offset, std::string mean) {
  return {"y",
          "FusedBatchNormV3",
          {{"sum"}, {"one"}, {std::move(offset)}, {std::move(mean)}, {"one"}},
          {},
          {{"is_training", false}, {"epsilon", 0.0F}}};
}

TEST(BiasedSums, MayRoundOnceForEachTerm) {
  const Case tests[] = {
      biased_by({{"y", "BiasAdd", {{"sum"}, {"bias"}}}}),
      biased_by({{"y", "AddV2", {{"sum"}, {"1"}}}}),
      biased_by({{"same", "Identity", {{"sum"}}}, {"y", "AddV2", {{"bias"}, {"same"}}}}),
      biased_by({{"scaled", "Mul", {{"sum"}, {"one"}}},
                 {"shift", "Sub", {{"zero"}, {"bias"}}},
                 {"y", "Sub", {{"scaled"}, {"shift"}}}}),
      biased_by({{"first", "BiasAdd", {{"sum"}, {"zero"}}}, {"y", "AddV2", {{"first"}, {"bias"}}}}),
      biased_by({{"dense",
                  "Einsum",
                  {{"0"}, {"filter"}},
                  {},
                  {{"equation", std::string("abck,abkn->abcn")}}},
                 {"y", "AddV2", {{"dense"}, {"bias"}}}}),
      biased_by({batch_norm("bias", "zero")}),
      biased_by({constant("mean", floats({-kBias})), batch_norm("zero", "mean")})};
  for (const Case& test : tests) {
    SCOPED_TRACE(&test - tests);
    EXPECT_EQ(status(test, image(sum_from_bias())), kPass);
    EXPECT_EQ(status(test, image(kBias)), kFail);
  }
}

TEST(BiasedSums, OtherAdditionsRoundOnce) {
  const Case tests[] = {
      biased_by({{"active", "Relu", {{"sum"}}}, {"y", "BiasAdd", {{"active"}, {"bias"}}}}),
      biased_by({{"residual", "Abs", {{"1"}}}, {"y", "AddV2", {{"sum"}, {"residual"}}}})};
  for (const Case& test : tests) {
    SCOPED_TRACE(&test - tests);
    EXPECT_EQ(status(test, image(kBias + kTerms * kTerm)), kPass);
    EXPECT_EQ(status(test, image(sum_from_bias())), kFail);
  }
}

}  // namespace
}  // namespace assay::harness::judged
