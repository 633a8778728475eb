#include "optimized_kernels/tests/kernel_tester.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

struct WinogradLayer {
  Shape image;
  std::int64_t outputs;
  std::string padding = "SAME";
  std::int64_t stride = 1;

  /// With all of an epilogue. The image is input 0.
  Names add_to(TestGraph& g) const {
    const std::string x = g.input(image);
    std::string y = g.op("Conv2D", {x, g.weights({3, 3, image[3], outputs})},
                         {{"strides", Integers{1, stride, stride, 1}}, {"padding", padding}});
    y = g.op("BiasAdd", {y, g.weights({outputs})});
    if (padding == "SAME" && stride == 1) {
      y = g.op("Add", {y, g.input(join(image.first(3), {outputs}))});
    }
    return {g.op(outputs % 2 == 0 ? "Elu" : "Relu", {y})};
  }
};

// F(4,3) in several blocks, F(4,3) in one, and F(2,3).
const WinogradLayer kWinogradLayers[] = {
    {{2, 30, 33, 17}, 19}, {{1, 15, 16, 24}, 34, "VALID"}, {{1, 2, 71, 33}, 35}};

/// The two algorithms round differently, which tells them apart.
bool takes_winograd(const TestGraph& g, const Names& fetches) {
  Runtime allowed = g.runtime(fetches);
  Runtime direct = g.runtime(fetches, {.disabled_rewrites = {"winograd"}});
  return !(allowed.run(g.inputs)[0] == direct.run(g.inputs)[0]);
}

TEST(Winograd, AgreesWithTheReferenceOnAnyNumberOfThreads) {
  for (const WinogradLayer& layer : kWinogradLayers) {
    SCOPED_TRACE(to_string(layer.image));
    TestGraph g;
    const Names fetches = layer.add_to(g);
    EXPECT_TRUE(takes_winograd(g, fetches));
    g.expect_agreement(fetches);
    Runtime alone = g.runtime(fetches);
    const Tensor& expected = alone.run(g.inputs)[0];
    for (const int threads : {2, 5}) {
      EXPECT_EQ(g.runtime(fetches, {.threads = threads}).run(g.inputs)[0], expected) << threads;
    }
  }
}

TEST(Winograd, LeavesSmallAndStridedLayersAlone) {
  for (const WinogradLayer& layer :
       {WinogradLayer{{1, 8, 8, 16}, 16}, WinogradLayer{{1, 32, 32, 24}, 24, "SAME", 2}}) {
    TestGraph g;
    EXPECT_FALSE(takes_winograd(g, layer.add_to(g)));
  }
}

TEST(Winograd, GivesWayToTheDirectProductIfASumIsNotFinite) {
  for (const WinogradLayer& layer : std::span(kWinogradLayers).subspan(1)) {
    for (const float special : {kNan, -kInfinity}) {
      TestGraph g;
      const Names fetches = layer.add_to(g);
      g.inputs[0].data<float>()[g.inputs[0].size() / 2] = special;
      g.expect_agreement(fetches, 0, {.threads = 2});
    }
  }
}

}  // namespace
}  // namespace assay::optimized
