#include <numeric>

#include "graph/convert.h"
#include "optimized_kernels/tests/kernel_tester.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using namespace std::string_literals;

struct WindowCase {
  Shape image;
  Shape taps;
  std::string padding;
  Shape strides = {1, 1};
  Shape dilations = {1, 1};
  Integers explicit_paddings;
};

const WindowCase kWindowCases[] = {
    {{1, 5, 4, 4}, {1, 1}, "VALID"},
    {{2, 4, 19, 18}, {3, 3}, "SAME"},
    {{1, 6, 20, 18}, {3, 3}, "SAME", {2, 2}},
    {{1, 3, 7, 18}, {5, 5}, "SAME"},
    {{1, 8, 8, 18}, {5, 5}, "VALID", {2, 2}},
    {{2, 3, 2, 2}, {3, 2}, "VALID"},
    {{1, 7, 7, 2}, {1, 1}, "SAME", {3, 3}},
    {{1, 6, 7, 6}, {2, 3}, "SAME", {1, 1}, {3, 2}},
    {{1, 4, 5, 18}, {3, 3}, "EXPLICIT", {1, 1}, {1, 1}, {0, 0, 4, 0, 1, 5, 0, 0}},
};

Integers per_axis(const Shape& spatial, bool channels_first) {
  return channels_first ? Integers{1, 1, spatial[0], spatial[1]}
                        : Integers{1, spatial[0], spatial[1], 1};
}

/// Adds an op whose first input is a fed image.
std::string add_window_op(TestGraph& g, const std::string& op, WindowCase window,
                          bool channels_first, Names operands) {
  Shape& image = window.image;
  Integers& paddings = window.explicit_paddings;
  if (channels_first) {
    std::rotate(image.begin() + 1, image.end() - 1, image.end());
    if (!paddings.empty()) std::rotate(paddings.begin(), paddings.end() - 2, paddings.end());
  }
  Attributes attributes = {{"padding", window.padding},
                           {"explicit_paddings", paddings},
                           {"strides", per_axis(window.strides, channels_first)},
                           {"data_format", channels_first ? "NCHW"s : "NHWC"s}};
  if (operands.empty()) {
    attributes.set("ksize", per_axis(window.taps, channels_first));
  } else {
    attributes.set("dilations", per_axis(window.dilations, channels_first));
  }
  operands.insert(operands.begin(), g.input(image));
  return g.op(op, operands, attributes);
}

TEST(Operators, ConvolutionsAndPools) {
  for (const WindowCase& window : kWindowCases) {
    for (const bool channels_first : {false, true}) {
      SCOPED_TRACE(to_string(window.image) + (channels_first ? " as NCHW" : ""));
      TestGraph g;
      const std::int64_t channels = window.image[3];
      const auto add = [&](const std::string& op, const Names& filter) {
        return add_window_op(g, op, window, channels_first, filter);
      };
      Names results = {add("Conv2D", {g.weights(join(window.taps, {channels, 5}))}),
                       add("Conv2D", {g.input(join(window.taps, {channels / 2, 6}))}),
                       add("DepthwiseConv2dNative", {g.weights(join(window.taps, {channels, 1}))}),
                       add("DepthwiseConv2dNative", {g.input(join(window.taps, {channels, 3}))})};
      if (window.explicit_paddings.empty()) {
        results.insert(results.end(), {add("MaxPool", {}), add("AvgPool", {})});
      }
      g.expect_agreement(results);
    }
  }
}

TEST(Operators, AnInfiniteWeightTurnsPaddingIntoNan) {
  for (const char* op : {"Conv2D", "DepthwiseConv2dNative"}) {
    TestGraph g;
    Tensor filter = g.random({3, 3, 16, 1});
    filter.data<float>()[0] = kInfinity;
    g.expect_agreement(
        {add_window_op(g, op, {{1, 3, 3, 16}, {3, 3}, "SAME"}, false, {g.constant(filter)}),
         add_window_op(g, op, {{1, 3, 3, 16}, {3, 3}, "SAME", {1, 1}, {2, 2}}, false,
                       {g.constant(filter)})});
  }
}

TEST(Operators, AnAttributeOfAnotherOpIsIgnored) {
  TestGraph g;
  g.expect_agreement({g.op("Add", {g.input({2, 3, 3}), g.input({3})}, {{"data_format", "NCHW"s}})});
}

TEST(Operators, MatMulWithEachTranspose) {
  for (const bool a : {false, true}) {
    for (const bool b : {false, true}) {
      TestGraph g;
      const Shape left = a ? Shape{9, 7} : Shape{7, 9};
      const Shape right = b ? Shape{19, 9} : Shape{9, 19};
      const Attributes adjoints = {{"adj_x", a}, {"adj_y", b}};
      g.expect_agreement(
          {g.op("MatMul", {g.input(left), g.weights(right)},
                {{"transpose_a", a}, {"transpose_b", b}}),
           g.op("BatchMatMulV2", {g.input(join({2, 1}, left)), g.input(join({3}, right))},
                adjoints),
           g.op("BatchMatMulV2", {g.weights(left), g.input(join({2}, right))}, adjoints),
           g.op("BatchMatMulV2", {g.input(join({2}, left)), g.input(right)}, adjoints)});
    }
  }
}

TEST(Operators, ProductsOfSeveralCacheBlocks) {
  for (const Shape& size :
       {Shape{3, 1100, 17}, Shape{2, 3, 1100}, Shape{2200, 2, 17}, Shape{1, 600, 600}}) {
    TestGraph g;
    const std::string product = g.op("MatMul", {g.input(size.first(2)), g.weights(size.last(2))});
    const std::string biased = g.op("BiasAdd", {product, g.weights({size[2]})});
    g.expect_agreement({g.op("Elu", {g.op("Add", {biased, g.input(size.without(1))})})});
  }
}

TEST(Operators, Broadcasts) {
  const Shape shapes[] = {{},        {1, 1},    {5},          {3, 1},
                          {2, 1, 5}, {2, 3, 5}, {4, 1, 3, 1}, {0, 1, 1, 1, 1}};
  for (const Shape& a : shapes) {
    TestGraph g;
    Names results;
    for (const Shape& b : shapes) results.push_back(g.op("Sub", {g.input(a), g.input(b)}));
    g.expect_agreement(results);
  }
}

TEST(Operators, EachElementwiseOp) {
  TestGraph g;
  const std::string x =
      g.feed(Tensor::of<float>({8}, {-7, -0.5, 0.25, 1.5, 3, kNan, 0, -kInfinity}));
  const std::string y = g.input({8});
  for (const char* op :
       {"Abs",       "Ceil",     "Elu",      "Erf",        "Erfc",   "Exp",   "Floor", "Inv",
        "LeakyRelu", "Log",      "Neg",      "Reciprocal", "Relu",   "Relu6", "Rsqrt", "Selu",
        "Sigmoid",   "Softplus", "Softsign", "Sqrt",       "Square", "Tanh"}) {
    g.expect_agreement({g.op(op, {x})});
  }
  for (const char* op : {"Add", "AddV2", "AddN", "Div", "Maximum", "Minimum", "Mul", "Pow",
                         "RealDiv", "SquaredDifference", "Sub"}) {
    g.expect_agreement({g.op(op, {x, y})});
  }
  g.expect_agreement({g.op("BiasAdd", {g.input({2, 8, 3}), y}, {{"data_format", "NCHW"s}}),
                      g.op("Softmax", {g.input({3, 11})}), g.op("LogSoftmax", {g.input({3, 11})})});
}

TEST(Operators, ReductionsOverEachSetOfAxes) {
  for (int set = 0; set < 16; ++set) {
    Shape axes;
    for (int axis = 0; axis < 4; ++axis) {
      if ((set >> axis & 1) != 0) axes.push_back(axis == 2 ? -2 : axis);
    }
    TestGraph g;
    const Names operands = {g.input({2, 3, 1 + set % 3, 9}), g.integers(axes)};
    g.expect_agreement({g.op("Sum", operands), g.op("Mean", operands, {{"keep_dims", true}}),
                        g.op("Max", operands), g.op("Min", operands)});
  }
}

TEST(Operators, MovementOfEachElementSize) {
  for (const DType dtype :
       {DType::kInt8, DType::kFloat16, DType::kInt32, DType::kInt64, DType::kComplex128}) {
    TestGraph g;
    const auto counting = [&](const Shape& shape) {
      std::vector<int> values(shape.element_count());
      std::iota(values.begin(), values.end(), 1);
      return g.feed(from_vector(dtype, shape, values));
    };
    const auto ints = [&](const Shape& values) { return g.integers(values); };
    const std::string x = counting({2, 4, 6, 4});
    const std::string paddings = g.op("Reshape", {ints({0, 1, 2, 0, 0, 0, 1, 3}), ints({4, 2})});
    const std::string split = g.op("Split", {g.integer(-2), x}, {{"num_split", std::int64_t{3}}});
    const std::string uneven =
        g.op("SplitV", {x, ints({1, 0, -1}), g.integer(1)}, {{"num_split", std::int64_t{3}}});
    const Attributes blocks = {{"block_size", std::int64_t{2}}};
    g.expect_agreement({
        g.op("Transpose", {x, ints({0, 3, 1, 2})}),
        g.op("Transpose", {x, ints({2, 0, 1, 3})}),
        g.op("Reshape", {g.op("ReverseV2", {x, ints({-1, 1})}), ints({-1, 3})}),
        g.op("Squeeze", {g.op("ExpandDims", {x, g.integer(1)})}),
        g.op("Slice", {x, ints({1, 0, 2, 1}), ints({1, -1, 3, 2})}),
        g.op("StridedSlice", {x, ints({-1, 3, 0}), ints({0, 0, 6}), ints({1, -2, 4})},
             {{"shrink_axis_mask", std::int64_t{1}}}),
        g.op("Pad", {x, paddings}),
        g.op("PadV2", {x, paddings, counting({})}),
        g.op("Tile", {x, ints({1, 2, 1, 3})}),
        g.op("BroadcastTo", {counting({3, 1}), ints({2, 3, 40})}),
        g.op("Fill", {ints({5, 7}), counting({})}),
        g.op("ConcatV2", {uneven + ":2", uneven + ":1", uneven, g.integer(1)}),
        g.op("Pack", {split + ":2", split}, {{"axis", std::int64_t{-1}}}),
        g.op("Unpack", {x}, {{"axis", std::int64_t{1}}, {"num", std::int64_t{4}}}) + ":3",
        g.op("DepthToSpace", {x}, blocks),
        g.op("SpaceToDepth", {x}, blocks),
        g.op("GatherV2", {x, g.feed(Tensor::of<int>({2, 2}, {5, 0, 3, 3})), g.integer(2)},
             {{"batch_dims", std::int64_t{1}}}),
    });
  }
}

TEST(Operators, ASliceTakesItsFedBeginInEachRun) {
  for (const std::int64_t rows : {2, 0}) {
    TestGraph g;
    const std::string begin = g.feed(Tensor::of<int>({2}, {1, 2}));
    const std::string y = g.op("Slice", {g.input({3, 5}), begin, g.integers({rows, 3})});
    g.expect_agreement({y});
    Runtime runtime = g.runtime({y});
    runtime.run(g.inputs);
    g.inputs[0] = Tensor::of<int>({2}, {1, 3});
    EXPECT_THAT(error_of(runtime, g.inputs), testing::HasSubstr("does not fit in axis 1"));
  }
}

TEST(Operators, AnIndexOutOfRangeIsAnErrorOfThatRun) {
  TestGraph g;
  const std::string y = g.op("GatherV2", {g.input({3}), g.feed(Tensor::scalar(3)), g.integer(0)});
  Runtime runtime = g.runtime({y});
  EXPECT_THAT(error_of(runtime, g.inputs), testing::StartsWith("node \"" + y + "\" (GatherV2): "));
  g.inputs[1] = Tensor::scalar(2);
  EXPECT_EQ(error_of(runtime, g.inputs), "");
}

}  // namespace
}  // namespace assay::optimized
