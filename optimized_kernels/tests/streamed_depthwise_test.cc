#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

struct StreamedLayers {
  Shape image;
  std::int64_t first_size;
  std::int64_t second_size;
  std::int64_t stride;
  std::int64_t channels = 50;

  /// Returns the image between the two convolutions, and their result.
  Names add_to(TestGraph& g) const {
    const auto layer = [&](const char* op, const std::string& x, const Shape& filter,
                           std::int64_t step) {
      const std::string sums =
          g.op(op, {x, g.weights(filter)},
               {{"strides", Integers{1, step, step, 1}}, {"padding", std::string("SAME")}});
      return g.op("BiasAdd", {sums, g.weights({channels})});
    };
    const std::string between =
        g.op("Relu", {layer("Conv2D", g.input(image), {first_size, first_size, 1, channels}, 1)});
    return {between, layer("DepthwiseConv2dNative", between,
                           {second_size, second_size, channels, 1}, stride)};
  }
};

void expect_bits_of_separate_layers(const TestGraph& g, const Names& result) {
  Runtime separate =
      g.runtime(result, {.disabled_rewrites = {"stream_depthwise", "slice_depthwise"}});
  const Tensor& expected = separate.run(g.inputs)[0];
  for (const int threads : {1, 3}) {
    EXPECT_TRUE(g.runtime(result, {.threads = threads}).run(g.inputs)[0] == expected) << threads;
  }
}

std::string project(TestGraph& g, const std::string& x, std::int64_t outputs,
                    std::int64_t stride = 1) {
  return g.op("Conv2D", {x, g.weights({1, 1, 50, outputs})},
              {{"strides", Integers{1, stride, stride, 1}}, {"padding", std::string("SAME")}});
}

TEST(StreamedDepthwise, GivesTheBitsOfTheSeparateLayersOnAnyNumberOfThreads) {
  for (const StreamedLayers& layers :
       {StreamedLayers{{1, 51, 53, 1}, 1, 3, 1}, StreamedLayers{{2, 52, 51, 1}, 2, 5, 2}}) {
    TestGraph g;
    const Names result = {layers.add_to(g)[1]};
    EXPECT_EQ(g.steps(result),
              Names{"StreamedDepthwise+Conv2D+BiasAdd+Relu+DepthwiseConv2dNative+BiasAdd"});
    expect_bits_of_separate_layers(g, result);
  }
}

TEST(StreamedDepthwise, TakesAProjectionThatNarrowsTheImage) {
  TestGraph g;
  const std::string wide = StreamedLayers{{2, 53, 51, 1}, 1, 3, 2}.add_to(g)[1];
  const std::string biased = g.op("BiasAdd", {project(g, wide, 5), g.weights({5})});
  const Names result = {g.op("Elu", {g.op("AddV2", {biased, g.input({2, 27, 26, 5})})})};
  EXPECT_THAT(g.steps(result),
              testing::ElementsAre(testing::EndsWith("+Conv2D+BiasAdd+AddV2+Elu")));
  expect_bits_of_separate_layers(g, result);
  EXPECT_EQ(g.steps({project(g, wide, 50)}).back(), "Conv2D");
  EXPECT_EQ(g.steps({project(g, wide, 5, 2)}).back(), "Conv2D");
}

TEST(SlicedDepthwise, TakesASmallImageOfManyChannels) {
  for (const StreamedLayers& layers :
       {StreamedLayers{{1, 5, 8, 1}, 1, 3, 1, 195}, StreamedLayers{{3, 6, 3, 1}, 2, 5, 2, 128}}) {
    TestGraph g;
    const Names result = {g.op("Elu", {layers.add_to(g)[1]})};
    EXPECT_THAT(g.steps(result, {.threads = 3}),
                testing::ElementsAre(testing::StartsWith("SlicedDepthwise")));
    expect_bits_of_separate_layers(g, result);
    g.expect_agreement(result);
  }
}

TEST(StreamedDepthwise, AgreesWithTheReference) {
  TestGraph g;
  g.expect_agreement({StreamedLayers{{1, 51, 53, 1}, 1, 3, 2}.add_to(g)[1]});
}

TEST(StreamedDepthwise, DeclinesAnImageThatIsSmallOrHasAnotherReader) {
  const Names separate = {"Conv2D+BiasAdd+Relu", "DepthwiseConv2dNative+BiasAdd"};
  TestGraph small;
  EXPECT_EQ(small.steps({StreamedLayers{{1, 9, 9, 1}, 1, 3, 1}.add_to(small)[1]}), separate);
  TestGraph shared;
  EXPECT_EQ(shared.steps(StreamedLayers{{1, 51, 53, 1}, 1, 3, 1}.add_to(shared)), separate);
}

}  // namespace
}  // namespace assay::optimized
