#include <cmath>

#include "graph/convert.h"
#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

TEST_F(Rewrites, RecognizesEachSpellingOfPrelu) {
  const std::string x = input({9, 9, 5});
  const auto slope = [&] { return weights({5}); };
  const auto mirrored = [&] { return op("Relu", {op("Neg", {x})}); };
  const std::string above = op("Relu", {x});
  expect_steps({plus(above, times(op("Minimum", {x, scalar(0)}), slope()))}, {"Prelu"});
  expect_steps({plus(times(slope(), mirrored()), above)}, {"Prelu"});
  expect_steps({plus(above, times(slope(), op("Neg", {mirrored()})))}, {"Prelu"});
  expect_steps({op("Sub", {op("Maximum", {scalar(0), x}), times(slope(), mirrored())})}, {"Prelu"});
  expect_no_step(plus(above, times(op("Minimum", {x, scalar(0.5)}), slope())), "Prelu");
  expect_no_step(plus(above, times(op("Minimum", {input({5}), scalar(0)}), slope())), "Prelu");
  expect_no_step(op("Sub", {times(slope(), mirrored()), above}), "Prelu");
}

TEST_F(Rewrites, RecognizesPreluAsASelection) {
  const std::string x = input({9, 5});
  const auto select = [&](float threshold, const std::string& slope) {
    return op("Select", {op("Greater", {x, scalar(threshold)}), x, times(slope, x)});
  };
  expect_steps({select(0, weights({5}))}, {"Prelu"});
  expect_no_step(select(0.25, weights({5})), "Prelu");
  expect_no_step(select(0, scalar(HUGE_VALF)), "Prelu");
}

TEST_F(Rewrites, TakesADepthwiseConvolutionOfOneTapAsAScale) {
  const auto depthwise = [&](const Shape& filter, std::int64_t stride) {
    return op("DepthwiseConv2dNative", {input({1, 3, 3, 4}), weights(filter)},
              {{"strides", Integers{1, stride, stride, 1}}, {"padding", std::string("SAME")}});
  };
  expect_steps({depthwise({1, 1, 4, 1}, 1)}, {"Mul"});
  expect_steps({depthwise({1, 1, 4, 1}, 2)}, {"DepthwiseConv2dNative"});
  expect_steps({depthwise({1, 1, 4, 2}, 1)}, {"DepthwiseConv2dNative"});
}

TEST_F(Rewrites, ExpandsFakeQuantOfAConstantRange) {
  const std::string x = input({40, 2});
  const auto pair = [&](float a, float b) { return constant(Tensor::of<float>({2}, {a, b})); };
  expect_agreement({op("FakeQuantWithMinMaxArgs", {x}, {{"min", -0.7F}, {"max", 0.9F}}),
                    op("FakeQuantWithMinMaxVars", {x, scalar(0.1F), scalar(0.8F)},
                       {{"num_bits", std::int64_t{3}}, {"narrow_range", true}}),
                    op("FakeQuantWithMinMaxVarsPerChannel", {x, pair(0, -0.3F), pair(0, 0.6F)})});
  expect_steps({op("FakeQuantWithMinMaxVars", {x, scalar(-2), input({})})},
               {"reference FakeQuantWithMinMaxVars"});
}

TEST_F(Rewrites, ExpandsRarerOps) {
  const std::string x = input({1, 4, 4, 7});
  expect_agreement({op("ClipByValue", {x, scalar(-0.5), input({1, 4, 4, 7})}), op("L2Loss", {x}),
                    op("LRN", {x}, {{"depth_radius", std::int64_t{2}}}),
                    op("LRN", {x}, {{"depth_radius", std::int64_t{9}}, {"beta", 1.0F}}),
                    op("MaxPoolV2", {x, integers({1, 2, 3, 1}), integers({1, 1, 2, 1})},
                       {{"padding", std::string("SAME")}}),
                    op("ResizeBilinear", {feed(Tensor::of<std::uint8_t>({1, 1, 2, 1}, {3, 250})),
                                          integers({2, 5})})});
  expect_steps({op("LRN", {input({1, 1, 1, 40})}, {{"depth_radius", std::int64_t{30}}})},
               {"reference LRN"});
}

TEST_F(Rewrites, ComputesHalvesInFloat32) {
  for (const DType half : {DType::kFloat16, DType::kBFloat16}) {
    const std::string x = feed(convert(random({3, 5}), half));
    expect_steps({times(x, constant(convert(random({5}), half)))}, {"Cast", "Mul", "Cast"});
    expect_steps({op("FloorDiv", {x, x})}, {"reference FloorDiv"});
    expect_steps({op("Tile", {x, integers({2, 1})})}, {"Tile"});
  }
}

}  // namespace
}  // namespace assay::optimized
