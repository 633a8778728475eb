#include "base/limits.h"
#include "graph/tests/matchers.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

/// The limit has room for kBlock doubles, and the total for kMostBlocks tensors of kBlock floats.
class SizeLimit : public testing::Test, protected TestGraph {
 protected:
  static constexpr std::int64_t kBlock = 1000;

  static constexpr int kMostBlocks = 2 * kTotalSizeFactor;

  SizeLimit() { set_size_limit(8 * kBlock + 64); }
  ~SizeLimit() override { set_size_limit(kDefaultSizeLimit); }

  std::string filled(std::int64_t size) { return op("Fill", {integers({size}), weights({})}); }
};

TEST_F(SizeLimit, HoldsForTheArena) {
  const std::string x = input({kBlock});
  std::vector<std::string> fetches;
  for (int i = 0; i < kMostBlocks; ++i) fetches.push_back(op("Neg", {x}));
  EXPECT_EQ(std::ssize(runtime(fetches).run(inputs)), kMostBlocks);
  fetches.push_back(op("Neg", {x}));
  EXPECT_ERROR(runtime(fetches).prepare(inputs), "(Neg): the plan's arena grows to 68544 bytes");
}

TEST_F(SizeLimit, HoldsForEachFoldedConstant) {
  EXPECT_ERROR(runtime({filled(3 * kBlock)}).prepare(inputs), "above the size limit");
}

TEST_F(SizeLimit, HoldsForAllTheFoldedConstantsThatAPlanKeeps) {
  std::string y = input({kBlock});
  for (int i = 0; i < kMostBlocks; ++i) y = op("Mul", {y, filled(kBlock)});
  expect_agreement({y});
  y = op("Mul", {y, filled(kBlock)});
  EXPECT_ERROR(runtime({y}).prepare(inputs), "folded constants are above 8 times");
}

TEST_F(SizeLimit, CountsNeitherTheGraphsOwnConstantsNorThoseThatFoldingUsesUp) {
  std::string folded = filled(kBlock);
  std::string y = input({kBlock});
  for (int i = 0; i < 2 * kMostBlocks; ++i) {
    folded = op("Neg", {folded});
    y = op("Mul", {y, op("Reshape", {weights({1, kBlock}), integers({kBlock})})});
  }
  expect_agreement({op("Mul", {y, folded})});
}

}  // namespace
}  // namespace assay::optimized
