#include <cmath>

#include "graph/convert.h"
#include "optimized_kernels/tests/test_graph.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {
namespace {

/// Builds layers as the import of a .tflite does.
class QuantizedLayers : public testing::TestWithParam<DType>, protected TestGraph {
 protected:
  static constexpr float kScale = 0.0371F;
  static constexpr float kWeightScale = 0.00213F;

  struct Window {
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::string padding = "SAME";

    Attributes attributes() const {
      return {{"strides", Integers{1, stride, stride, 1}},
              {"dilations", Integers{1, dilation, dilation, 1}},
              {"padding", padding}};
    }
  };

  static std::int64_t middle() { return GetParam() == DType::kInt8 ? 0 : 128; }
  static Attributes grid(float scale, std::int64_t zero_point) {
    return {{"scale", std::vector{scale}}, {"zero_point", Integers{zero_point}}};
  }

  Tensor bytes(const Shape& shape, DType dtype = GetParam()) {
    Tensor tensor(dtype, shape);
    for (std::int64_t i = 0; i < tensor.size(); ++i)
      tensor.bytes()[i] = static_cast<std::byte>(engine_() >> 8);
    return tensor;
  }
  std::string image(const Shape& shape) { return feed(bytes(shape)); }
  std::string real(const std::string& x) {
    return op("lite.Dequantize", {x}, grid(kScale, middle() - 9));
  }
  std::string stored(const std::string& x) {
    Attributes attributes = grid(kScale, middle() - 9);
    attributes.set("dtype", GetParam());
    return op("lite.Quantize", {x}, attributes);
  }
  std::string filter(const Shape& shape) {
    return op("lite.Dequantize", {constant(bytes(shape))}, grid(kWeightScale, middle() * 9 / 8));
  }
  std::string finish(const std::string& sums, std::int64_t columns,
                     float bias_scale = kScale * kWeightScale) {
    const std::string bias = constant(convert(bytes({columns}, DType::kInt8), DType::kInt32));
    return stored(op("BiasAdd", {sums, op("lite.Dequantize", {bias}, grid(bias_scale, 0))}));
  }

  std::string convolve(const std::string& x, const Shape& shape, const Window& window) {
    const std::string turned = op("Transpose", {filter(shape), integers({1, 2, 3, 0})});
    return finish(op("Conv2D", {real(x), turned}, window.attributes()), shape[0]);
  }
  std::string depthwise(const std::string& x, std::int64_t size, std::int64_t channels,
                        const Window& window, std::int64_t multiplier = 1) {
    const std::string taps = op("Reshape", {filter({1, size, size, channels * multiplier}),
                                            integers({size, size, channels, multiplier})});
    return finish(op("DepthwiseConv2dNative", {real(x), taps}, window.attributes()),
                  channels * multiplier);
  }
  std::string padded(const std::string& x, std::int64_t filler) {
    return op("PadV2", {x, constant(Tensor::of<std::int32_t>({4, 2}, {0, 0, 2, 1, 0, 3, 0, 0})),
                        constant(convert(Tensor::scalar(filler), GetParam()))});
  }

  /// Expects the same bits on every set, with several threads, and without the rewrites `merging`.
  void expect_same_bits(const std::string& y, const Names& merging = {}) {
    const Tensor expected = runtime({y}, {.disabled_rewrites = merging}).run(inputs)[0].clone();
    for (const Isa isa : available_isas()) {
      for (const int threads : {1, 3}) {
        EXPECT_TRUE(runtime({y}, {.threads = threads, .isa = isa}).run(inputs)[0] == expected)
            << isa_name(isa) << " on " << threads;
      }
    }
  }

  /// The reference rounds in float32 on its way, so it may take a near tie the other way.
  void expect_layer(const std::string& y, const Names& expected_steps) {
    Names ops = steps({y});
    std::erase(ops, "Reshape");
    EXPECT_EQ(ops, expected_steps);
    const reference::Interpreter interpreter(graph, reference::make_feeds(feeds, inputs),
                                             std::vector{TensorName{y}});
    const std::vector<int> expected = to_vector<int>(interpreter.run(inputs)[0]);
    const std::vector<int> actual = to_vector<int>(runtime({y}).run(inputs)[0]);
    ASSERT_EQ(actual.size(), expected.size());
    int steps_off = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) steps_off += std::abs(actual[i] - expected[i]);
    EXPECT_LE(steps_off, 1);
    if (expected_steps[0].starts_with("q8.")) expect_same_bits(y);
  }

  void expect_declined(const std::string& y) {
    EXPECT_THAT(steps({y}), testing::Each(testing::Not(testing::StartsWith("q8."))));
    expect_agreement({y});
  }

 private:
  std::minstd_rand engine_;
};

TEST_P(QuantizedLayers, Convolutions) {
  expect_layer(convolve(image({2, 7, 6, 3}), {9, 3, 3, 3}, {.stride = 2}), {"q8.Conv2D"});
  expect_layer(convolve(image({1, 6, 7, 6}), {10, 2, 3, 3}, {.dilation = 2}), {"q8.Conv2D"});
  expect_layer(convolve(image({2, 3, 5, 21}), {70, 1, 1, 21}, {}), {"q8.Conv2D"});
}

TEST_P(QuantizedLayers, DepthwiseConvolutions) {
  for (const std::int64_t size : {2, 3, 5}) {
    for (const std::int64_t stride : {1, 2, 3}) {
      expect_layer(depthwise(image({1, 7, 8, 5}), size, 5, {stride}), {"q8.DepthwiseConv2D"});
    }
  }
  expect_layer(depthwise(image({2, 6, 5, 3}), 3, 3, {.dilation = 2}, 2), {"q8.DepthwiseConv2D"});
  expect_layer(depthwise(image({1, 6, 5, 1}), 3, 1, {}, 4), {"q8.Conv2D"});
}

TEST_P(QuantizedLayers, TransposedConvolution) {
  const std::string turned = op("Transpose", {filter({5, 3, 4, 6}), integers({1, 2, 0, 3})});
  const std::string sums =
      op("Conv2DBackpropInput", {integers({2, 7, 6, 5}), turned, real(image({2, 4, 3, 6}))},
         Window{.stride = 2}.attributes());
  expect_layer(finish(sums, 5), {"q8.Conv2D", "Transpose", "Slice"});
}

TEST_P(QuantizedLayers, MatrixProducts) {
  const std::string rows =
      op("MatMul", {real(image({5, 11})), filter({7, 11})}, {{"transpose_b", true}});
  expect_layer(stored(op("Reshape", {op("Relu", {rows}), integers({5, 1, 7})})), {"q8.Conv2D"});
  for (const bool is_turned : {false, true}) {
    const std::string b = real(image(is_turned ? Shape{3, 19, 9} : Shape{3, 9, 19}));
    expect_layer(
        stored(op("BatchMatMulV2", {real(image({2, 1, 7, 9})), b}, {{"adj_y", is_turned}})),
        {"q8.BatchMatMul"});
  }
}

TEST_P(QuantizedLayers, DeclinesWhat32BitsCannotHold) {
  const auto sums = [&] { return op("MatMul", {real(image({2, 5})), filter({5, 3})}); };
  expect_declined(finish(sums(), 3, 0.01F));
  const std::string vast = constant(Tensor::of<std::int32_t>({3}, {INT32_MAX, 0, INT32_MIN}));
  expect_declined(stored(
      op("BiasAdd", {sums(), op("lite.Dequantize", {vast}, grid(kScale * kWeightScale, 0))})));
}

TEST_P(QuantizedLayers, FoldsPaddingOfTheZeroPoint) {
  const Window valid = {.stride = 2, .padding = "VALID"};
  expect_layer(convolve(padded(image({1, 5, 4, 3}), middle() - 9), {4, 3, 3, 3}, valid),
               {"q8.Conv2D"});
  expect_layer(depthwise(padded(image({1, 5, 4, 3}), middle() - 9), 3, 3, {}),
               {"q8.DepthwiseConv2D"});
  EXPECT_EQ(steps({convolve(padded(image({1, 5, 4, 3}), middle()), {4, 3, 3, 3}, valid)}),
            (Names{"PadV2", "q8.Conv2D"}));
}

TEST_P(QuantizedLayers, FusesAResidualAndATable) {
  const std::string x = image({1, 3, 4, 192});
  const std::string layer = convolve(x, {192, 1, 1, 192}, {});
  const std::string y = stored(op("Tanh", {real(stored(op("AddV2", {real(layer), real(x)})))}));
  EXPECT_EQ(steps({y}), Names{"q8.Conv2D+q8.Add+q8.Lookup"});
  EXPECT_EQ(steps({y, layer}), (Names{"q8.Conv2D", "q8.Add", "q8.Lookup"}));
  expect_same_bits(y, {"fuse_quantized_tail"});
}

TEST_P(QuantizedLayers, StreamsIntoADepthwiseLayer) {
  for (const std::int64_t stride : {1, 2}) {
    const std::string wide = convolve(image({2, 37, 45, 2}), {40, 1, 1, 2}, {});
    const std::string bent = stride == 1 ? stored(op("Tanh", {real(wide)})) : wide;
    const std::string y = depthwise(bent, 1 + 2 * stride, 40, {stride});
    EXPECT_THAT(steps({y}), testing::ElementsAre(testing::StartsWith("q8.StreamedDepthwise")));
    EXPECT_EQ(steps({y, bent}).size(), 2);
    expect_same_bits(y, {"stream_quantized_depthwise"});
  }
}

TEST_P(QuantizedLayers, RoundsFloatsOnlyForHybridWeights) {
  // Multiples of a 127th of each row's largest lose nothing.
  const std::string x = feed(Tensor::of<float>({2, 3}, {127, -3, 50, 0.25F, -31.75F, 1}));
  for (const bool is_hybrid : {true, false}) {
    Attributes attributes = grid(kWeightScale, 0);
    attributes.set("hybrid", is_hybrid);
    const std::string w =
        op("lite.Dequantize", {constant(bytes({20, 3}, DType::kInt8))}, attributes);
    const std::string y = op("MatMul", {x, w}, {{"transpose_b", true}});
    EXPECT_THAT(steps({y}), testing::Contains(is_hybrid ? "q8.HybridConv2D" : "MatMul"));
    expect_agreement({y});
  }
}

INSTANTIATE_TEST_SUITE_P(, QuantizedLayers, testing::Values(DType::kInt8, DType::kUInt8));

}  // namespace
}  // namespace assay::optimized
