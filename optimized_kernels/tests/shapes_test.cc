#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using testing::ElementsAre;

TEST(Shapes, ArithmeticOnShapesIsFolded) {
  TestGraph g;
  const std::string x = g.op("Neg", {g.input({2, 6})});
  const std::string y =
      g.op("Reshape", {x, g.op("ReverseV2", {g.op("Shape", {x}), g.integers({0})})});
  EXPECT_THAT(g.steps({y}), ElementsAre("Neg", "Reshape"));
  g.expect_agreement({y});
}

TEST(Shapes, AFedShapeIsPartOfThePlansKey) {
  TestGraph g;
  const std::string halves = g.feed(Tensor::of<int>({2}, {1, 3}));
  Runtime runtime = g.runtime({g.op("Reshape", {g.input({12}), g.op("Add", {halves, halves})})});
  EXPECT_EQ(runtime.run(g.inputs)[0].shape(), (Shape{2, 6}));
  std::swap(g.inputs[0].data<int>()[0], g.inputs[0].data<int>()[1]);
  EXPECT_EQ(runtime.run(g.inputs)[0].shape(), (Shape{6, 2}));
  EXPECT_EQ(runtime.fallback_nodes(), 0);
}

TEST(Shapes, WhatFollowsAShapeFromDataGoesToTheReference) {
  TestGraph g;
  const std::string x = g.op("Relu", {g.input({9})});
  const std::string y = g.op("Neg", {g.op("GatherV2", {x, g.op("Where", {x}), g.integer(0)})});
  EXPECT_THAT(g.steps({y}),
              ElementsAre("Relu", "reference Where", "reference GatherV2", "reference Neg"));
  g.expect_agreement({y, x}, 3);
}

}  // namespace
}  // namespace assay::optimized
