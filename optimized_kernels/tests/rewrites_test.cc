#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

using namespace std::string_literals;

TEST_F(Rewrites, FuseBias) {
  const std::string y = op("BiasAdd", {product(), input({4})});
  expect_steps({y}, {"MatMul+BiasAdd"});
  expect_steps({y}, {"MatMul", "BiasAdd"}, {"fuse_bias"});
  expect_steps({op("AddV2", {input({1, 4}), product()})}, {"MatMul+AddV2"});

  expect_steps({op("AddV2", {product(), weights({4, 1})})}, {"MatMul", "AddV2"});
  expect_steps({op("AddV2", {product(), weights({1, 1, 4})})}, {"MatMul+AddV2", "Reshape"});
  expect_steps({op("BiasAdd", {op("Relu", {product()}), weights({4})})},
               {"MatMul+Relu", "BiasAdd"});
  expect_steps({op("BiasAdd", {convolve(input({1, 4, 4, 4}), "NHWC"), weights({4})},
                   {{"data_format", "NCHW"s}})},
               {"Conv2D", "BiasAdd"});
}

TEST_F(Rewrites, FuseResidual) {
  for (const std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    const std::string x = op("Neg", {input({1, 4, 4, 4})});
    const std::string biased = op("BiasAdd", {convolve(x, "NHWC", name), weights({4})});
    expect_steps({op("Tanh", {op("Add", {x, biased})})}, {"Neg", name + "+BiasAdd+Add+Tanh"});
  }
  expect_steps({op("Add", {product(), product()})}, {"MatMul", "MatMul+Add"});

  const std::string shared = product();
  expect_steps({op("Add", {shared, shared})}, {"MatMul", "Add"});
}

TEST_F(Rewrites, FuseActivation) {
  expect_steps({op("Relu6", {product()})}, {"MatMul+Relu6"});
  expect_steps({op("Minimum", {scalar(0.25), op("Maximum", {product(), scalar(-0.5)})})},
               {"MatMul+Maximum+Minimum"});
  expect_steps({op("Minimum", {op("Relu", {product()}), scalar(-1)})}, {"MatMul+Relu+Minimum"});

  expect_steps({op("Relu", {op("Tanh", {product()})})}, {"MatMul+Tanh", "Relu"});
  expect_steps({op("Maximum", {product(), weights({4})})}, {"MatMul", "Maximum"});
  const std::string fetched = product();
  expect_steps({op("Relu", {fetched}), fetched}, {"MatMul", "Relu"});
  expect_steps({op("Sigmoid", {op("MatMul", {input({2, 0}), input({0, 2})})})},
               {"reference MatMul", "Sigmoid"});
}

TEST_F(Rewrites, ALayerAbsorbsOnlySoManyOps) {
  std::string y = product();
  for (int i = 0; i < 32; ++i) y = op("Relu", {y});
  EXPECT_EQ(steps({y}).size(), 1);
  y = op("Relu6", {y});
  EXPECT_THAT(steps({y}), testing::ElementsAre(testing::StartsWith("MatMul+Relu"), "Relu6"));
  expect_agreement({y});
}

TEST_F(Rewrites, FusionCrossesOnlySoManyReshapes) {
  std::string y = product();
  for (int i = 0; i < 16; ++i) y = op("Reshape", {y, integers({16})});
  expect_steps({op("Relu", {y})}, {"MatMul+Relu", "Reshape"});
  EXPECT_EQ(steps({op("Relu", {op("Reshape", {y, integers({16})})})}).back(), "Relu");
}

TEST_F(Rewrites, ChannelsLastAndMergeTransposes) {
  const std::string y = convolve(convolve(input({1, 4, 4, 4}), "NCHW"), "NCHW");
  expect_steps({y}, {"Transpose", "Conv2D", "Conv2D", "Transpose"});
  expect_steps({y}, {"Transpose", "Conv2D", "Transpose", "Transpose", "Conv2D", "Transpose"},
               {"merge_transposes"});
  expect_steps({y}, {"reference Conv2D", "reference Conv2D"}, {"channels_last"});

  const std::string rotated = op("Transpose", {input({2, 3, 4}), integers({1, 2, 0})});
  expect_steps({op("Transpose", {rotated, integers({0, 2, 1})})}, {"Transpose"});
}

TEST_F(Rewrites, ExpandBatchNorm) {
  const auto normalize = [&](bool training, const std::string& format) {
    return op(
        "FusedBatchNormV3",
        {input({2, 3, 4, 3}), weights({3}), weights({3}), weights({3}), op("Exp", {weights({3})})},
        {{"is_training", training},
         {"data_format", format},
         {"exponential_avg_factor", format == "NHWC" ? 1.0f : 0.25f}});
  };
  for (const std::string format : {"NHWC", "NCHW"}) {
    expect_steps({normalize(false, format)}, {"Sub", "Mul", "AddV2"}, {"fuse_chain"});
    for (const bool training : {false, true}) {
      const std::string y = normalize(training, format);
      expect_agreement({y, y + ":1", y + ":2", y + ":3", y + ":4", y + ":5"});
    }
  }
  const std::string one = weights({1});
  expect_steps({op("FusedBatchNormV3", {input({0, 2, 2, 1}), one, one, one, one})},
               {"reference FusedBatchNormV3"});
}

TEST_F(Rewrites, ExpandEinsum) {
  const auto einsum = [&](const std::string& equation, const Shape& a, const Shape& b) {
    return op("Einsum", {input(a), input(b)}, {{"equation", equation}});
  };
  expect_steps({einsum("bij,bjk->bik", {2, 3, 4}, {2, 4, 5})}, {"BatchMatMulV2"});
  expect_agreement({einsum("aecd,abcd->acbe", {2, 3, 4, 5}, {2, 6, 4, 5}),
                    einsum("...c,cde->...de", {2, 3, 4}, {4, 5, 2}), einsum("i,i->", {3}, {3})});

  expect_steps({einsum("ii,ij->j", {3, 3}, {3, 2})}, {"reference Einsum"});
  expect_steps({einsum("ij,k->ik", {2, 3}, {4})}, {"reference Einsum"});
  expect_steps({einsum("...i,...i->...", {1, 3}, {2, 3})}, {"reference Einsum"});
}

TEST_F(Rewrites, ExpandAddN) {
  expect_steps({op("AddN", {input({3}), input({3}), input({3})})}, {"Chain+AddV2+AddV2"});
  expect_steps({op("AddN", {input({3})})}, {});
  const std::string count = feed(Tensor::scalar(2));
  expect_steps({op("AddN", {count, count})}, {"reference AddN"});
}

TEST_F(Rewrites, ExpandTransposedConvolution) {
  const auto spread = [&](const Shape& result, const Shape& filter, const Shape& image,
                          Attributes attributes) {
    attributes.set("padding", "SAME"s);
    return op("Conv2DBackpropInput", {integers(result), weights(filter), input(image)}, attributes);
  };
  const Attributes doubling = {{"strides", Integers{1, 2, 2, 1}}};
  expect_steps({spread({2, 6, 7, 3}, {3, 5, 3, 2}, {2, 3, 4, 2}, doubling)},
               {"Reshape", "MatMul", "Reshape", "OverlapAdd"});
  expect_agreement({spread({1, 6, 7, 3}, {1, 1, 3, 2}, {1, 3, 4, 2}, doubling),
                    spread({1, 3, 5, 6}, {2, 3, 3, 2}, {1, 2, 5, 6},
                           {{"strides", Integers{1, 1, 1, 1}},
                            {"dilations", Integers{1, 1, 3, 2}},
                            {"data_format", "NCHW"s}})});

  expect_steps({spread({1, 6, 7, 6}, {3, 3, 3, 2}, {1, 3, 4, 2}, doubling)},
               {"reference Conv2DBackpropInput"});
}

TEST_F(Rewrites, FuseChain) {
  const std::string x = input({7, 31, 5});
  const std::string affine = op("Sub", {scalar(2), times(x, input({5}))});
  const std::string mish = times(affine, op("Tanh", {op("Softplus", {affine})}));
  expect_steps({plus(mish, times(weights({31, 5}), x))},
               {"Chain+Mul+Mul+Sub+Softplus+Tanh+Mul+AddV2"});
  std::string long_chain = x;
  for (int i = 0; i < 17; ++i) long_chain = op("Neg", {long_chain});
  EXPECT_THAT(steps({long_chain}), testing::ElementsAre(testing::StartsWith("Chain+Neg"), "Neg"));
  expect_agreement({long_chain});

  const std::string fetched = op("Neg", {x});
  expect_steps({op("Abs", {fetched}), fetched}, {"Neg", "Abs"});
  expect_steps({times(op("Neg", {x}), input({31, 1}))}, {"Neg", "Mul"});
  expect_steps({times(x, op("Neg", {input({5})}))}, {"Neg", "Mul"});
}

}  // namespace
}  // namespace assay::optimized
