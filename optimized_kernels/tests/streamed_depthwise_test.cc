#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

struct StreamedLayers {
  Shape image;
  std::int64_t first_size;
  std::int64_t second_size;
  std::int64_t stride;

  /// Returns the image between the two convolutions, and their result.
  Names add_to(TestGraph& g) const {
    constexpr std::int64_t kChannels = 50;
    const auto layer = [&](const char* op, const std::string& x, const Shape& filter,
                           std::int64_t step) {
      const std::string sums =
          g.op(op, {x, g.weights(filter)},
               {{"strides", Integers{1, step, step, 1}}, {"padding", std::string("SAME")}});
      return g.op("BiasAdd", {sums, g.weights({kChannels})});
    };
    const std::string between =
        g.op("Relu", {layer("Conv2D", g.input(image), {first_size, first_size, 1, kChannels}, 1)});
    return {between, layer("DepthwiseConv2dNative", between,
                           {second_size, second_size, kChannels, 1}, stride)};
  }
};

TEST(StreamedDepthwise, GivesTheBitsOfTheSeparateLayersOnAnyNumberOfThreads) {
  for (const StreamedLayers& layers :
       {StreamedLayers{{1, 51, 53, 1}, 1, 3, 1}, StreamedLayers{{2, 52, 51, 1}, 2, 5, 2}}) {
    TestGraph g;
    const Names result = {layers.add_to(g)[1]};
    EXPECT_EQ(g.steps(result),
              Names{"StreamedDepthwise+Conv2D+BiasAdd+Relu+DepthwiseConv2dNative+BiasAdd"});
    Runtime separate = g.runtime(result, {.disabled_rewrites = {"stream_depthwise"}});
    const Tensor& expected = separate.run(g.inputs)[0];
    for (const int threads : {1, 3}) {
      EXPECT_TRUE(g.runtime(result, {.threads = threads}).run(g.inputs)[0] == expected) << threads;
    }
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
