#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

class DilationRewrites : public Rewrites {
 protected:
  std::string blocks(const std::string& name, const std::string& x, const Shape& block,
                     const Shape& margins) {
    return op(name,
              {x, integers(block), constant(Tensor::of<std::int64_t>({block.rank(), 2}, margins))});
  }
  std::string to_batch(const std::string& x, const Shape& block, const Shape& paddings) {
    return blocks("SpaceToBatchND", x, block, paddings);
  }
  std::string to_space(const std::string& x, const Shape& block, const Shape& crops) {
    return blocks("BatchToSpaceND", x, block, crops);
  }
  std::string layer(const std::string& name, const std::string& x, const Shape& filter,
                    const std::string& padding = "VALID", std::int64_t stride = 1) {
    return op(name, {x, weights(filter)},
              {{"strides", Integers{1, stride, stride, 1}}, {"padding", padding}});
  }
};

TEST_F(DilationRewrites, RestoresADilationWithItsPaddingAndItsTail) {
  for (const std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    const std::string x = to_batch(input({2, 9, 10, 4}), {2, 3}, {2, 3, 3, 5});
    const std::string sums = layer(name, x, {3, 3, 4, name == "Conv2D" ? 4 : 1});
    const std::string y = op("Relu", {op("BiasAdd", {sums, weights({4})})});
    expect_steps({to_space(y, {2, 3}, {0, 1, 0, 2})}, {name + "+BiasAdd+Relu"});
  }
}

TEST_F(DilationRewrites, RestoresOneAlongASingleAxis) {
  for (const int axis : {1, 2}) {
    const std::string x =
        op("ExpandDims", {to_batch(input({2, 13, 3}), {4}, {8, 3}), integer(axis)});
    const std::string sums = layer("Conv2D", x, Shape{3, 3, 3, 5}.with(axis - 1, 1));
    const std::string y = op("Squeeze", {sums}, {{"squeeze_dims", Integers{axis}}});
    expect_steps({to_space(y, {4}, {0, 3})}, {"Reshape", "Conv2D", "Reshape"});
  }
}

TEST_F(DilationRewrites, KeepsACropThatIsLargerThanThePadding) {
  const std::string x = to_batch(input({1, 9, 9, 2}), {2, 2}, {1, 0, 0, 1});
  expect_steps({to_space(layer("Conv2D", x, {2, 2, 2, 3}), {2, 2}, {2, 1, 0, 3})},
               {"Conv2D", "Slice"});
}

TEST_F(DilationRewrites, DeclinesNearMisses) {
  const auto check = [&](const Shape& block, const std::string& padding, std::int64_t stride) {
    const std::string x = to_batch(input({1, 12, 12, 2}), {2, 3}, {0, 0, 0, 0});
    const std::string y =
        to_space(layer("Conv2D", x, {3, 3, 2, 2}, padding, stride), block, {0, 0, 0, 0});
    EXPECT_THAT(steps({y}), testing::Contains("Transpose"));
    expect_agreement({y});
  };
  check({3, 2}, "VALID", 1);
  check({2, 3}, "SAME", 1);
  check({2, 3}, "VALID", 2);
}

TEST_F(DilationRewrites, ExpandsBlocksOfAnyRank) {
  expect_agreement({to_batch(input({2, 5}), {3}, {1, 0}),
                    to_batch(input({1, 4, 3, 2, 2}), {2}, {0, 2}),
                    to_space(input({12, 2, 1, 3}), {2, 1, 3}, {1, 0, 0, 0, 2, 1})});
}

}  // namespace
}  // namespace assay::optimized
