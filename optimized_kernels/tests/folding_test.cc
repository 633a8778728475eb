#include "optimized_kernels/microkernels/functions.h"
#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

using namespace std::string_literals;

TEST_F(Rewrites, FoldScaleAndShift) {
  for (const std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    const std::string centred =
        op("Sub", {convolve(input({1, 4, 4, 4}), "NHWC", name), weights({4})});
    expect_steps({op("Relu", {plus(times(centred, weights({1, 1, 1, 4})), scalar(0.5))})},
                 {name + "+Sub+Mul+AddV2+Relu"});
  }
  const std::string flipped =
      op("MatMul", {input({2, 3}), weights({4, 3})}, {{"transpose_b", true}});
  expect_steps({op("Sub", {weights({4}), op("RealDiv", {flipped, op("Exp", {weights({4})})})})},
               {"MatMul+RealDiv+Sub"});
  const std::string heads = op("Reshape", {product(), integers({4, 2, 2})});
  expect_steps({times(plus(heads, weights({2, 2})), weights({2}))},
               {"MatMul+AddV2+Mul", "Reshape"});

  expect_steps({times(product(), weights({4, 1}))}, {"MatMul", "Mul"});
  expect_steps({times(product(), scalar(kInfinity))}, {"MatMul", "Mul"});
  expect_steps({op("RealDiv", {scalar(2), product()})}, {"MatMul", "RealDiv"});
  expect_steps({times(op("Relu", {product()}), scalar(-1))}, {"MatMul+Relu", "Mul"});
  expect_steps({times(plus(product(), input({4})), scalar(2))}, {"MatMul+AddV2", "Mul"});
  expect_steps({times(plus(product(), input({4, 4})), scalar(2))}, {"MatMul+AddV2", "Mul"});
  expect_steps({plus(op("Reshape", {product(), integers({2, 8})}), weights({8}))},
               {"MatMul", "Reshape", "AddV2"});
}

TEST_F(Rewrites, NoScaleIsFoldedIfAWeightWouldUnderflow) {
  const auto one = [](float value) { return Tensor::of<float>({1, 1}, {value}); };
  const std::string x = feed(one(0x1p100F));
  const std::string weight = constant(one(0x1.4p-100F));
  for (const float scale : {0x1p-49F, 0x1p-90F}) {
    const std::string after = times(op("MatMul", {x, weight}), scalar(scale));
    const std::string before = op("MatMul", {times(x, scalar(scale)), weight});
    for (const std::string& y : {after, before}) {
      EXPECT_EQ(runtime({y}).run(inputs)[0], one(1.25F * scale));
    }
  }
  for (const float scale : {0.0F, 0x1p-26F}) {
    expect_steps({times(op("MatMul", {x, weight}), scalar(scale))}, {"MatMul+Mul"});
  }
}

TEST_F(Rewrites, FoldInputScale) {
  const std::string x = input({1, 4, 4, 4});
  for (const std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    expect_steps({convolve(times(x, weights({4})), "NHWC", name)}, {name});
    expect_steps({convolve(plus(x, weights({4})), "NHWC", name)}, {"AddV2", name});
  }
  const auto multiply = [&](const char* flag) {
    return op("MatMul", {times(input({3, 3}), weights({3})), weights({3, 3})}, {{flag, true}});
  };
  expect_steps({multiply("transpose_b")}, {"MatMul"});
  expect_steps({multiply("transpose_a")}, {"Mul", "MatMul"});
}

TEST_F(Rewrites, GateWeights) {
  // The first input of the plan's Mul.
  const auto gated_shape = [&](const Shape& image, const Shape& gate) {
    const std::string sums = op("Conv2D", {times(input(image), input(gate)), weights({1, 1, 3, 2})},
                                {{"strides", Integers{1, 1, 1, 1}}, {"padding", "SAME"s}});
    const std::string y = times(sums, weights({2}));
    EXPECT_EQ(steps({y}).back(), "Conv2D+Mul");
    expect_agreement({y});
    const PlanDescription plan = runtime({y}).describe(inputs);
    return std::find_if(plan.edges.begin(), plan.edges.end(),
                        [&](const auto& edge) { return plan.nodes[edge.to].op == "Mul"; })
        ->shape;
  };
  EXPECT_EQ(gated_shape({1, 3, 3, 3}, {1, 1, 1, 3}), PartialShape(Shape{1, 1, 3, 2}));

  EXPECT_EQ(gated_shape({1, 3, 3, 3}, {3, 1}), PartialShape(Shape{1, 3, 3, 3}));
  EXPECT_EQ(gated_shape({1, 2, 2, 3}, {3}), PartialShape(Shape{1, 2, 2, 3}));
}

TEST_F(Rewrites, FoldPadding) {
  const auto pad = [&](const std::string& x, const Shape& amounts) {
    return op("Pad", {x, op("Reshape", {integers(amounts), integers({4, 2})})});
  };
  const auto pool = [&](const std::string& x) {
    return op("MaxPool", {x},
              {{"ksize", Integers{1, 3, 3, 1}},
               {"strides", Integers{1, 2, 2, 1}},
               {"padding", "VALID"s}});
  };
  const std::string x = input({1, 4, 4, 4});
  const Shape wide = {0, 0, 3, 0, 1, 2, 0, 0};
  const Shape narrow = {0, 0, 1, 1, 2, 1, 0, 0};
  for (const std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    expect_steps({convolve(pad(x, wide), "NHWC", name)}, {name});
  }
  expect_steps({pool(pad(op("Relu", {x}), narrow))}, {"Relu", "MaxPool"});
  expect_steps({convolve(pad(pad(x, wide), narrow), "NHWC")}, {"Conv2D"});

  expect_steps({convolve(pad(x, {1, 0, 1, 1, 1, 1, 0, 0}), "NHWC")}, {"Pad", "Conv2D"});
  expect_steps({pool(pad(x, narrow))}, {"Pad", "MaxPool"});
  expect_steps({pool(pad(op("Relu", {x}), wide))}, {"Relu", "Pad", "MaxPool"});
}

}  // namespace
}  // namespace assay::optimized
