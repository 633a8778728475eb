#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using namespace std::string_literals;

/// Each test shows that a rewrite fires, that it declines a near miss, and that the reference
/// agrees either way.
class Rewrites : public testing::Test, protected TestGraph {
 protected:
  /// A [4,4] product.
  std::string product() { return op("MatMul", {input({4, 3}), weights({3, 4})}); }

  /// Keeps the shape [1,4,4,4].
  std::string convolve(const std::string& x, const std::string& format,
                       const std::string& name = "Conv2D") {
    return op(name, {x, weights({3, 3, 4, name == "Conv2D" ? 4 : 1})},
              {{"strides", Integers{1, 1, 1, 1}}, {"padding", "SAME"s}, {"data_format", format}});
  }

  void expect_steps(const Names& fetches, const Names& expected, const Names& disabled = {}) {
    const Options options{.disabled_rewrites = disabled};
    EXPECT_EQ(steps(fetches, options), expected);
    const auto is_borrowed = [](const std::string& step) { return step.starts_with("reference"); };
    expect_agreement(fetches, std::count_if(expected.begin(), expected.end(), is_borrowed),
                     options);
  }
};

TEST_F(Rewrites, FuseBias) {
  const std::string y = op("BiasAdd", {product(), weights({4})});
  expect_steps({y}, {"MatMul+BiasAdd"});
  expect_steps({y}, {"MatMul", "BiasAdd"}, {"fuse_bias"});
  expect_steps({op("AddV2", {input({1, 4}), product()})}, {"MatMul+AddV2"});

  expect_steps({op("AddV2", {product(), weights({4, 1})})}, {"MatMul", "AddV2"});
  expect_steps({op("AddV2", {product(), weights({1, 1, 4})})}, {"MatMul", "AddV2"});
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
  const auto scalar = [&](float value) { return constant(Tensor::scalar(value)); };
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
    expect_steps({normalize(false, format)}, {"Sub", "Mul", "AddV2"});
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
  expect_steps({op("AddN", {input({3}), input({3}), input({3})})}, {"AddV2", "AddV2"});
  expect_steps({op("AddN", {input({3})})}, {});
  const std::string count = feed(Tensor::scalar(2));
  expect_steps({op("AddN", {count, count})}, {"reference AddN"});
}

}  // namespace
}  // namespace assay::optimized
