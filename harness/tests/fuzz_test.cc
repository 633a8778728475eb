#include "harness/fuzz/fuzz.h"

#include <gtest/gtest.h>

#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using backends::Outcome;
using enum reports::Status;

/// 1 / ((1 + x) - 1). For a tiny x the reference divides by zero, and no wider run does.
Case reciprocal_of_cancellation(float x) {
  return make_case({{"sum", "AddV2", {{"0"}, {"1"}}},
                    {"rest", "Sub", {{"sum"}, {"0"}}},
                    {"y", "Reciprocal", {{"rest"}}}},
                   {floats({1}), floats({x})});
}

reports::Status fuzzed_status(const Case& test, const Outcome& outcome) {
  const Trial trial = [&](const Case& piece) { return Judge(piece, {}).judge(outcome); };
  return fuzz::excusing_bad_oracle(trial, {})(test).status;
}

TEST(Fuzz, AWrongValueIsInconclusiveOnlyWhereTheReferenceFailsItself) {
  const Tensor accurate = floats({1e10F});
  const Case test = reciprocal_of_cancellation(1e-10F);
  EXPECT_EQ(status(test, accurate), kFail);
  EXPECT_EQ(fuzzed_status(test, {.outputs = {accurate}}), kInconclusive);
  EXPECT_EQ(fuzzed_status(reciprocal_of_cancellation(0.5), {.outputs = {accurate}}), kFail);
}

TEST(Fuzz, ABadOracleExcusesNothingButValues) {
  const Case test = reciprocal_of_cancellation(1e-10F);
  EXPECT_EQ(fuzzed_status(test, {.outputs = {floats({1, 2})}}), kFail);
  EXPECT_EQ(fuzzed_status(test, {.kind = Outcome::Kind::kFailed}), kFail);
  EXPECT_EQ(fuzzed_status(test, {.kind = Outcome::Kind::kCrashed}), kCrash);
}

}  // namespace
}  // namespace assay::harness::judged
