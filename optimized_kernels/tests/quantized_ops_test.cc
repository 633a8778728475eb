#include "optimized_kernels/tests/quantized_ops_fixture.h"

namespace assay::optimized {
namespace {

Names on_floats(const std::string& op) { return {"lite.Dequantize", op, "lite.Quantize"}; }

TEST_F(QuantizedOps, ArithmeticBroadcasts) {
  const std::pair<Shape, Shape> pairs[] = {
      {{}, {}},        {{70000}, {70000}},  {{2, 40, 24}, {2, 1, 24}},
      {{3}, {600, 3}}, {{9, 1}, {9, 70}},   {{5, 1, 1}, {4, 17}},
      {{130}, {1}},    {{3, 1, 5}, {2, 5}},
  };
  for (const auto& [first, second] : pairs) {
    const Stored a = stored(first), b = stored(second, 0.03f, 140, DType::kUInt8);
    expect_band(quantize(op("Sub", {real(a), real(b)})), {"q8.Sub"});
    if (first.element_count() > 10000) continue;
    expect_band(quantize(op("Relu6", {op("AddV2", {real(a), real(b)})})), {"q8.Add"});
    expect_band(quantize(op("Mul", {real(a), real(b)}), 0.1f, 99, DType::kUInt8), {"q8.Mul"});
    expect_band(quantize(op("SquaredDifference", {real(a), real(b)}), 0.2f, -128),
                {"q8.SquaredDifference"});
  }
}

TEST_F(QuantizedOps, ArithmeticIsInItsBandForEveryPairAtAnyScale) {
  const Stored a = every_byte({256, 1}, 0, -128), b = every_byte({256}, 0, -128);
  // The terms nearly cancel, which shows any error in their factors.
  for (const float scale : {1e-30f, 0.06f, 1.9f, 3.9f, 11.9f, 383.0f, 1e6f, 1e30f}) {
    const float other = scale > 1e5f ? std::nextafter(scale, 0.0f) : scale * 0.9993f;
    for (const std::string name : {"Sub", "SquaredDifference", "Mul"}) {
      const Stored y =
          quantize(op(name, {real({a.name, scale, -128}), real({b.name, other, -128})}), 1, 0);
      const Tensor result = run(y);
      const std::int8_t* integers = result.data<std::int8_t>().data();
      double worst = 0;
      for (int i = 0; i < 256 * 256; ++i) {
        const double u = (i / 256 ^ 128) * double{scale}, v = (i % 256 ^ 128) * double{other};
        const double exact = name[0] == 'M' ? u * v : name[1] == 'u' ? u - v : (u - v) * (u - v);
        worst = std::max(worst, std::abs(integers[i] - std::clamp(exact, -128.0, 127.0)));
      }
      EXPECT_LE(worst, 0.5 + 1.0 / 32) << name << " at " << scale;
    }
  }
}

TEST_F(QuantizedOps, ArithmeticWithFloatsStaysOnThem) {
  expect_band(quantize(op("Mul", {real(stored({9})), input({9})})), on_floats("Mul"));
}

TEST_F(QuantizedOps, AFloatBuiltinBetweenTwoOthersStaysOnFloats) {
  op("Softmax", {real(stored({2, 9}))});
  graph.nodes.back().name = "other/Softmax";
  expect_band(quantize("other/Softmax", 0x1p-8f, -128), on_floats("Softmax"));
}

TEST_F(QuantizedOps, MeansAndSumsTakeAnyAxes) {
  const Stored x = stored({2, 15, 1, 20, 70});
  const auto reduced = [&](const std::string& name, const Shape& axes, float scale) {
    return quantize(op(name, {real(x), integers(axes)}), scale);
  };
  expect_band(reduced("Mean", {1, 3}, 0.004f), {"q8.Mean"});
  expect_band(reduced("Mean", {-1}, 0.01f), {"q8.Mean"});
  expect_band(reduced("Mean", {2}, 0.06f), {"q8.Mean"});
  expect_band(reduced("Sum", {0, 1, 3, 4}, 200), {"q8.Sum"});
  expect_band(reduced("Sum", {1, 4}, 4), {"Transpose", "q8.Sum"});
  expect_band(reduced("Max", {1}, 0.06f), on_floats("Max"));
}

TEST_F(QuantizedOps, PoolsCountOnlyTheImage) {
  const Stored x = stored({2, 9, 11, 20}, 0.08f, -5);
  for (const auto& [side, stride] : {std::pair(2, 2), {3, 1}, {3, 2}, {12, 5}}) {
    const Attributes window = {{"ksize", Integers{1, side, side, 1}},
                               {"strides", Integers{1, stride, stride, 1}},
                               {"padding", std::string("SAME")}};
    expect_band(quantize(op("Relu", {op("AvgPool", {real(x)}, window)})), {"q8.AvgPool"});
    expect_band(quantize(op("AvgPool", {real(x)}, window), 0.03f), on_floats("AvgPool"));
    expect_agreement({op("MaxPool", {x.name}, window)});
  }
}

TEST_F(QuantizedOps, AMaxPoolTakesInAMarginOfTheLowestInteger) {
  const Stored x = stored({1, 6, 6, 5});
  const std::string margins = constant(Tensor::of<int>({4, 2}, {0, 0, 1, 1, 1, 1, 0, 0}));
  for (const std::int8_t filler : {-128, 0}) {
    const std::string padded = op("PadV2", {x.name, margins, constant(Tensor::scalar(filler))});
    const std::string y = op("MaxPool", {padded},
                             {{"ksize", Integers{1, 3, 3, 1}},
                              {"strides", Integers{1, 2, 2, 1}},
                              {"padding", std::string("VALID")}});
    EXPECT_EQ(steps({y}), (filler == 0 ? Names{"PadV2", "MaxPool"} : Names{"MaxPool"}));
    expect_agreement({y});
  }
}

TEST_F(QuantizedOps, SoftmaxTakesAPositiveBeta) {
  const Stored x = stored({450, 40});
  const auto softmax = [&](float beta) {
    return quantize(op("Softmax", {op("Mul", {real(x), number(beta)})}), 0x1p-8f, -128);
  };
  expect_band(quantize(op("Softmax", {real(x)}), 0x1p-8f, 0, DType::kUInt8), {"q8.Softmax"});
  expect_band(softmax(7), {"q8.Softmax"});
  expect_band(softmax(-7), {"lite.Dequantize", "Mul", "Softmax", "lite.Quantize"});
}

TEST_F(QuantizedOps, BilinearResizeKeepsItsGrid) {
  const Stored x = stored({2, 5, 7, 21}, 0.08f, -5);
  const auto resized = [&](const Shape& size, const char* option) {
    return op("ResizeBilinear", {real(x), integers(size)}, {{option, true}});
  };
  expect_band(quantize(resized({33, 29}, "align_corners")), {"q8.ResizeBilinear"});
  expect_band(quantize(resized({2, 3}, "half_pixel_centers")), {"q8.ResizeBilinear"});
  expect_band(quantize(resized({5, 7}, "half_pixel_centers")), {});
  expect_band(quantize(resized({9, 3}, "half_pixel_centers"), 0.1f), on_floats("ResizeBilinear"));
}

TEST_F(QuantizedOps, ConcatRescalesOnlyThePartsThatNeedIt) {
  const Stored a = stored({9, 30}), b = stored({9, 5}, 0.08f, -5);
  const auto joined = [&](const std::string& last) {
    return op("ConcatV2", {real(a), last, integer(1)});
  };
  expect_band(quantize(joined(real(b))), {"q8.Lookup", "ConcatV2"});
  expect_band(quantize(op("Relu", {joined(real(b))})), {"q8.Lookup", "q8.Lookup", "ConcatV2"});
  expect_band(quantize(joined(input({9, 2}))), on_floats("ConcatV2"));
}

TEST_F(QuantizedOps, AFunctionOfOneTensorIsATable) {
  const Stored x = every_byte({256}, 0.05f, 3);
  const std::string u = real(x);
  const Stored three{constant(Tensor::of<std::int8_t>({1, 1}, {30})), 0.1f, 0};
  const Names lookup = {"q8.Lookup"};
  expect_band(quantize(op("Mul", {u, op("Relu6", {op("AddV2", {u, real(three)})})}), 0.2f), lookup);
  expect_band(quantize(u, 0.07f, 100, DType::kUInt8), lookup);
  expect_band(quantize(op("Cast", {x.name}, {{"DstT", DType::kFloat32}}), 0.7f), lookup);
  expect_band(quantize(u, x.scale, x.zero_point), {});
  expect_band(quantize(op("Mul", {u, weights({256})})), on_floats("Mul"));
}

TEST_F(QuantizedOps, ATableOfOneBuiltinDoesNotRoundToFloat32) {
  const Stored x = every_byte({256}, 1, 0);
  const Stored y = quantize(op("Sub", {op("AddV2", {real(x), number(1e9f)}), number(1e9f)}), 1, 0);
  EXPECT_EQ(run(y), inputs[0]);
}

TEST_F(QuantizedOps, TablesMergeAndChangeNoBit) {
  const Stored x = every_byte({256}, 0.05f, 3);
  const Stored gate = quantize(op("Sigmoid", {real(x)}), 0x1p-8f, -128);
  const Stored swish = quantize(op("Mul", {real(x), real(gate)}), 0.03f, -110);
  Stored sum = quantize(op("AddV2", {real(swish), real(x)}));
  sum.name = op("Maximum", {sum.name, constant(Tensor::scalar(std::int8_t{-40}))});
  const Stored y = quantize(op("Tanh", {real(sum)}), 0x1p-7f, 0);
  const Options apart{.disabled_rewrites = {"merge_lookups"}};
  EXPECT_EQ(steps({y.name}), Names{"q8.Lookup"});
  EXPECT_EQ(steps({y.name}, apart),
            (Names{"q8.Lookup", "q8.Mul", "q8.Add", "Maximum", "q8.Lookup"}));
  EXPECT_EQ(run(y), run(y, apart));
  EXPECT_EQ(run(y), runtime({y.name, gate.name, swish.name, sum.name}).run(inputs)[0]);

  const Stored mixed = quantize(op("Mul", {real(stored({256})), real(gate)}));
  EXPECT_EQ(steps({mixed.name}), (Names{"q8.Lookup", "q8.Mul"}));
}

TEST_F(QuantizedOps, ConversionsTakeEveryIntegerTypeAndScalesByChannel) {
  Tensor reals = random({4, 3, 5});
  std::ranges::copy(std::array{NAN, INFINITY, -INFINITY, 1e30f}, reals.data<float>().begin());
  const std::string x = feed(reals);
  for (const DType dtype : kIntegers.list()) {
    Attributes attributes = {{"scale", std::vector{0.1f, 0.004f, 1e-6f}},
                             {"zero_point", Integers{0, 7, 100}},
                             {"axis", std::int64_t{1}}};
    Attributes typed = attributes;
    typed.set("dtype", dtype);
    const std::string integers = op("lite.Quantize", {x}, typed);
    expect_agreement({integers, op("lite.Dequantize", {integers}, attributes)});
  }
}

TEST_F(QuantizedOps, BytesAreMovedAndCompared) {
  for (const DType dtype : {DType::kInt8, DType::kUInt8}) {
    const std::string x = feed(random_bytes({3, 20, 33}, dtype));
    const std::string row = feed(random_bytes({33}, dtype));
    expect_agreement({op("Maximum", {x, row}), op("Minimum", {row, x}),
                      op("Transpose", {x, integers({1, 2, 0})}),
                      op("Transpose", {x, integers({2, 0, 1})}),
                      op("Transpose", {x, integers({1, 0, 2})}),
                      op("Pad", {x, constant(Tensor::of<int>({3, 2}, {1, 0, 0, 2, 3, 1}))})});
  }
}

}  // namespace
}  // namespace assay::optimized
