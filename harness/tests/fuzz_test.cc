#include "harness/fuzz/fuzz.h"

#include <gtest/gtest.h>

#include "graph/tests/matchers.h"
#include "harness/fuzz/draft.h"
#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using backends::Outcome;
using enum reports::Status;

/// The root of 4, of which the oracle says `stored`.
Case root_stored_as(float stored) {
  return make_case({{"y", "Sqrt", {{"0"}}}}, {floats({4})}, {floats({stored})});
}

reports::Status fuzzed_status(const Case& test, const Outcome& outcome) {
  const Trial trial = [&](const Case& piece) { return Judge(piece, {}).judge(outcome); };
  return fuzz::excusing_bad_oracle(trial, {})(test).status;
}

TEST(Fuzz, AWrongValueIsInconclusiveOnlyWhereTheReferenceFailsItself) {
  const Tensor accurate = floats({2});
  const Case test = root_stored_as(3);
  EXPECT_EQ(status(test, accurate), kFail);
  EXPECT_EQ(fuzzed_status(test, {.outputs = {accurate}}), kInconclusive);
  EXPECT_EQ(fuzzed_status(root_stored_as(2), {.outputs = {floats({3})}}), kFail);
}

TEST(Fuzz, ABadOracleExcusesNothingButValues) {
  const Case test = root_stored_as(3);
  EXPECT_EQ(fuzzed_status(test, {.outputs = {floats({1, 2})}}), kFail);
  EXPECT_EQ(fuzzed_status(test, {.kind = Outcome::Kind::kFailed}), kFail);
  EXPECT_EQ(fuzzed_status(test, {.kind = Outcome::Kind::kCrashed}), kCrash);
}

TEST(Fuzz, DraftsNoNodeThatTensorFlowRejects) {
  Random random(0);
  fuzz::Draft d(random);
  const fuzz::Wire x = d.input(DType::kFloat32, {1, 2, 2, 1});
  const auto pool = [&](std::int64_t side) {
    return d.add("MaxPool", {x},
                 {{"ksize", std::vector<std::int64_t>{1, side, 1, 1}},
                  {"strides", std::vector<std::int64_t>{1, 1, 1, 1}},
                  {"padding", "VALID"}});
  };
  EXPECT_EQ(pool(2).shape(), (Shape{1, 1, 2, 1}));
  EXPECT_ERROR(pool(3), "the window is larger than the image");
  EXPECT_ERROR(d.add("ConcatV2", {x, x, d.integers({0})}), "an operand has the wrong rank");
  EXPECT_ERROR(d.add("Transpose", {x, d.integers({0, 1, 2, -1})}), "an axis negative");
}

TEST(Fuzz, DrawsEachAxisOfAnImagePastTheLargestTile) {
  Random random(0);
  Shape longest = {0, 0, 0, 0};
  for (int draw = 0; draw < 300; ++draw) {
    const Shape shape = fuzz::odd_shape(random, 4);
    if (shape.element_count() > fuzz::kMostElements) continue;
    for (int axis = 0; axis < 4; ++axis) longest[axis] = std::max(longest[axis], shape[axis]);
  }
  for (const std::int64_t size : longest) EXPECT_GT(size, 256);
}

}  // namespace
}  // namespace assay::harness::judged
