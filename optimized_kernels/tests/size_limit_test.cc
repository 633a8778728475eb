#include "graph/limits.h"
#include "graph/tests/matchers.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

/// The limit has room for two tensors of kBlock floats, but not for three.
class SizeLimit : public testing::Test, protected TestGraph {
 protected:
  static constexpr std::int64_t kBlock = 1000;

  SizeLimit() { set_size_limit(10 * kBlock); }
  ~SizeLimit() override { set_size_limit(kDefaultSizeLimit); }

  std::string filled(std::int64_t size) { return op("Fill", {integers({size}), weights({})}); }
};

TEST_F(SizeLimit, HoldsForTheArena) {
  const std::string x = input({kBlock});
  expect_agreement({op("Neg", {x}), op("Abs", {x})});
  EXPECT_ERROR(runtime({op("Neg", {x}), op("Abs", {x}), op("Exp", {x})}).prepare(inputs),
               "unsupported: node \"Exp5\" (Exp): the plan's arena grows to 12096 bytes");
}

TEST_F(SizeLimit, HoldsForEachFoldedConstant) {
  EXPECT_ERROR(runtime({filled(3 * kBlock)}).prepare(inputs), "above the size limit");
}

TEST_F(SizeLimit, HoldsForAllTheFoldedConstantsThatAPlanKeeps) {
  std::string y = input({kBlock});
  for (int i = 0; i < 2; ++i) y = op("Mul", {y, filled(kBlock)});
  expect_agreement({y});
  y = op("Mul", {y, filled(kBlock)});
  EXPECT_ERROR(runtime({y}).prepare(inputs), "folded constants are above the size limit");
}

TEST_F(SizeLimit, CountsNeitherTheGraphsOwnConstantsNorThoseThatFoldingUsesUp) {
  std::string folded = filled(kBlock);
  std::string y = input({kBlock});
  for (int i = 0; i < 5; ++i) {
    folded = op("Neg", {folded});
    y = op("Mul", {y, op("Reshape", {weights({1, kBlock}), integers({kBlock})})});
  }
  expect_agreement({op("Mul", {y, folded})});
}

}  // namespace
}  // namespace assay::optimized
