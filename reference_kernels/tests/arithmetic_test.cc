// The reference's three modes. Each amount here is a row of the table in docs/verdicts.md.

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "graph/convert.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::reference {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr double kEps = 0x1p-23;

Tensor float_vector(const std::vector<float>& values) {
  return Tensor::of<float>({std::ssize(values)}, values);
}

/// Nodes that read the feeds "0", "1", ..., and whose last is the output.
class ThreeModes {
 public:
  ThreeModes(std::vector<Node> nodes, std::vector<Tensor> inputs)
      : inputs_(std::move(inputs)), interpreter_(compile(std::move(nodes), inputs_)) {
    float64 = run(Arithmetic::float64(&bounds_));
  }
  ThreeModes(const std::string& op, const std::vector<Tensor>& inputs, Attributes attributes = {})
      : ThreeModes({{"y", op, feed_names(inputs), {}, std::move(attributes)}}, inputs) {}

  std::vector<double> rounded() const { return run({}); }
  std::vector<double> perturbed(const Perturbation& perturbation) {
    return run(Arithmetic::perturbed(perturbation, &bounds_));
  }
  /// How many of float32's epsilons a perturbed run moves an element by.
  double moved(const Perturbation& perturbation = {}, std::size_t i = 0) {
    return (perturbed(perturbation)[i] - float64[i]) / kEps;
  }

  std::vector<double> float64;

 private:
  static std::vector<TensorName> feed_names(const std::vector<Tensor>& inputs) {
    std::vector<TensorName> names;
    while (names.size() < inputs.size()) names.push_back({std::to_string(names.size())});
    return names;
  }

  static Interpreter compile(std::vector<Node> nodes, const std::vector<Tensor>& inputs) {
    const std::vector<TensorName> fetches = {{nodes.back().name}};
    const std::vector<Feed> feeds = make_feeds(feed_names(inputs), inputs);
    for (const Feed& feed : feeds) {
      nodes.push_back({feed.name.node, "Placeholder", {}, {}, {{"dtype", feed.dtype}}});
    }
    return {Graph{std::move(nodes)}, feeds, fetches};
  }

  std::vector<double> run(const Arithmetic& arithmetic) const {
    return to_vector<double>(interpreter_.run(inputs_, {.arithmetic = arithmetic})[0]);
  }

  std::vector<Tensor> inputs_;
  Interpreter interpreter_;
  SumBounds bounds_;
};

Node literal(std::string name, const Tensor& value) {
  return {std::move(name), "Const", {}, {}, {{"dtype", value.dtype()}, {"value", value}}};
}

TEST(Modes, OnlyTheRoundedOneRoundsEachNode) {
  ThreeModes graph({{"sum", "AddV2", {{"0"}, {"1"}}}, {"y", "Sub", {{"sum"}, {"0"}}}},
                   {float_vector({1}), float_vector({0x1p-30F})});
  EXPECT_THAT(graph.rounded(), ElementsAre(0));
  EXPECT_THAT(graph.float64, ElementsAre(0x1p-30));
}

TEST(Modes, AComposedOpRoundsOnceAtItsEnd) {
  const ThreeModes sum("Sum", {float_vector({0x1p30F, 1, -0x1p30F}), Tensor::scalar(0)});
  EXPECT_THAT(sum.rounded(), ElementsAre(1));
}

TEST(RoundingClass, MovesByItsAmountUpInRun0AndDownInRun1) {
  const auto x = [](float value) { return float_vector({value}); };
  const auto tanh_slope = [](double at) { return 1 - std::pow(std::tanh(at), 2); };
  const Tensor axis = Tensor::scalar(0);
  // Sums of whole numbers would be exact.
  const float one = 1 + 0x1p-13F;
  const struct {
    std::string op;
    std::vector<Tensor> inputs;
    double epsilons;
  } rows[] = {
      {"Relu", {x(3)}, 0},
      {"Maximum", {x(3), x(5)}, 0},
      {"Floor", {x(3)}, 0},
      {"AddV2", {x(5), x(-0.1F)}, 5 + 0.1},
      {"Sub", {x(5), x(0.1F)}, 5 + 0.1},
      {"Mul", {x(5.1F), x(-3.1F)}, 5.1 * 3.1},
      {"Square", {x(3.1F)}, 3.1 * 3.1},
      {"FloorMod", {x(-0.1F), x(5)}, 4.9},
      // Exact results.
      {"Sub", {x(5.1F), x(5)}, 0},
      {"Mul", {x(5), x(-3)}, 0},
      {"FloorMod", {x(8), x(5)}, 0},
      {"Sum", {float_vector({1, -2, 3.5, -4}), axis}, 0},
      {"Prod", {float_vector({2, 3, -4}), axis}, 0},
      {"RealDiv", {x(12), x(4)}, 2 * 3},
      {"Sqrt", {x(25)}, 2 * 5},
      {"Rsqrt", {x(4)}, 2 * 0.5},
      // A function's own amount, and then its slope times the input's move.
      {"Exp", {x(2)}, 4 * std::exp(2) + std::exp(2) * 2},
      {"Log1p", {x(0.25)}, 4 * std::log1p(0.25) + 0.25 / 1.25},
      {"Tanh", {x(0.25)}, 4 + tanh_slope(0.25) * 0.25},
      {"Log", {x(1024)}, 4 * std::log(1024) + 1},
      {"Pow", {x(2), x(3)}, 4 * 8 + 3 * 8 + 8 * std::log(2) * 3},
      {"Pow", {x(-2), x(2)}, 4 * 4 + 2 * 4},
      {"Sum", {float_vector({one, -2, 3, -4}), axis}, 2 * 10},
      {"AddN", {x(one), x(-2), x(3), x(-4)}, 2 * 10},
      {"MatMul",
       {Tensor::of<float>({1, 4}, {one, -2, 3, -4}), Tensor::of<float>({4, 1}, {2, 2, 2, 2})},
       2 * 20},
      {"Prod", {float_vector({2.1F, 3.1F, -4}), axis}, 3 * 2.1 * 3.1 * 4},
      {"RFFT", {float_vector({1, -2, 3, -4}), Tensor::of<std::int32_t>({1}, {4})}, 2 * 10},
      {"IFFT", {convert(float_vector({1, -2, 3, -4}), DType::kComplex64)}, 2 * 10 * 2 / 4.0},
      // The sum's amount over 4, and then the division's.
      {"Mean", {float_vector({1, 2, 3, 6}), axis}, 2 * 12 / 4.0 + 2 * 3},
  };
  for (const auto& row : rows) {
    ThreeModes graph(row.op, row.inputs);
    EXPECT_NEAR(graph.moved({.run = 0}), row.epsilons, 1e-3) << row.op;
    EXPECT_NEAR(graph.moved({.run = 1}), -row.epsilons, 1e-3) << row.op;
  }
}

TEST(RoundingClass, ASumAlsoMovesByTwiceWhatAddingInOrderLoses) {
  // In float32, each 1 vanishes beside 2^24.
  ThreeModes sum("Sum", {float_vector({0x1p24F, 1, 1, 1}), Tensor::scalar(0)});
  EXPECT_NEAR(sum.moved() * kEps, 2 * (0x1p24 + 3) * kEps + 2 * 3, 1e-6);
}

TEST(RoundingClass, ABilinearResizeAlsoMovesItsCoordinates) {
  ThreeModes resize("ResizeBilinear", {Tensor::of<float>({1, 1, 2, 1}, {0, 8}),
                                       Tensor::of<std::int32_t>({2}, {1, 4})});
  // Pixel 1 lies at 0.5, where the value is 4 and the slope 8.
  EXPECT_NEAR(resize.moved({}, 1), 2 * 4 + 8 * (0.5 + 1), 1e-3);
}

TEST(RoundingClass, EpsilonIsThatOfTheNodesDType) {
  for (const auto& [dtype, epsilon] : {std::pair(DType::kFloat16, 0x1p-10),
                                       {DType::kBFloat16, 0x1p-7},
                                       {DType::kFloat64, 0x1p-52}}) {
    ThreeModes root("Sqrt", {convert(float_vector({16}), dtype)});
    EXPECT_THAT(root.perturbed({}), ElementsAre(4 * (1 + 2 * epsilon)));
  }
}

TEST(PerturbedRun, LaterOnesDrawASignForEachElementAndRepeat) {
  ThreeModes root("Sqrt", {float_vector(std::vector<float>(256, 1))});
  const std::vector<double> run = root.perturbed({.run = 2});
  for (const double y : run) EXPECT_NEAR(std::abs(y - 1) / kEps, 2, 1e-6);
  EXPECT_NEAR(std::ranges::count_if(run, [](double y) { return y > 1; }), 128, 32);
  EXPECT_EQ(root.perturbed({.run = 2}), run);
  EXPECT_NE(root.perturbed({.run = 4}), run);
}

TEST(PerturbedRun, OddOnesFlushInputsConstantsAndResults) {
  const Tensor denormal = float_vector({1e-40F});
  ThreeModes input("Identity", {denormal});
  ThreeModes constant({literal("y", denormal)}, {});
  ThreeModes result("Square", {float_vector({1e-20F})});
  for (ThreeModes* graph : {&input, &constant, &result}) {
    EXPECT_GT(graph->float64[0], 0);
    for (const int run : {0, 2}) EXPECT_GT(graph->perturbed({run})[0], 0);
    for (const int run : {1, 3}) EXPECT_EQ(graph->perturbed({run})[0], 0);
  }
  EXPECT_THAT(ThreeModes("Identity", {float_vector({FLT_MIN})}).perturbed({1}),
              ElementsAre(FLT_MIN));
}

TEST(Overflow, AValueBeyondTheDTypesRangeIsInfiniteInEveryMode) {
  ThreeModes graph({{"big", "Mul", {{"0"}, {"1"}}}, {"y", "RealDiv", {{"big"}, {"1"}}}},
                   {float_vector({1e30F, -1e30F}), float_vector({1e30F})});
  for (const auto& run : {graph.rounded(), graph.float64, graph.perturbed({1})}) {
    EXPECT_THAT(run, ElementsAre(INFINITY, -INFINITY));
  }
}

TEST(Overflow, RunsDisagreeAtTheEdgeOfTheRange) {
  ThreeModes quotient("RealDiv", {float_vector({FLT_MAX}), float_vector({1})});
  EXPECT_EQ(quotient.float64[0], FLT_MAX);
  EXPECT_EQ(quotient.perturbed({0})[0], INFINITY);
  EXPECT_LT(quotient.perturbed({1})[0], FLT_MAX);
}

void expect_never_moved(ThreeModes graph, const Freedom& freedom = {}) {
  EXPECT_EQ(graph.float64, graph.rounded());
  for (int run = 0; run < 4; ++run) EXPECT_EQ(graph.perturbed({run, freedom}), graph.rounded());
}

TEST(NeverMoved, Integers) {
  const Tensor odd = Tensor::scalar((1 << 24) + 1);
  expect_never_moved({"AddV2", {odd, odd}}, {.fp16 = true});
}

TEST(NeverMoved, RandomStreams) {
  expect_never_moved({"RandomUniform",
                      {Tensor::of<std::int32_t>({1}, {8})},
                      {{"dtype", DType::kFloat32}, {"seed", std::int64_t{7}}}});
}

TEST(NeverMoved, Bitcast) {
  expect_never_moved({"Bitcast", {float_vector({0.1F, -3})}, {{"type", DType::kInt32}}});
}

TEST(NeverMoved, AnEmptySegmentsLowestValue) {
  expect_never_moved({"UnsortedSegmentMax",
                      {float_vector({1}), Tensor::of<std::int32_t>({1}, {0}), Tensor::scalar(2)}});
}

TEST(NeverMoved, NearestNeighbourIndices) {
  expect_never_moved(
      {"ResizeNearestNeighbor",
       {Tensor::of<float>({1, 1, 3, 1}, {1, 2, 3}), Tensor::of<std::int32_t>({2}, {1, 9})}});
}

TEST(NeverMoved, TheLengthOfARange) {
  // In float64, 0.3f / 0.1f is above 3.
  ThreeModes range("Range", {Tensor::scalar(0.0F), Tensor::scalar(0.3F), Tensor::scalar(0.1F)},
                   {{"Tidx", DType::kFloat32}});
  for (const auto& run : {range.float64, range.perturbed({0}), range.perturbed({1})}) {
    EXPECT_EQ(run.size(), 3U);
  }
}

TEST(NeverMoved, ArithmeticOnShapesThatEndsInAnInteger) {
  const auto scaled = [](const Node& source) {
    // 10 · 0.7f is 7 in float32, and just below in float64.
    return ThreeModes({{"size", "Size", {{"0"}}},
                       source,
                       literal("scale", Tensor::scalar(0.7F)),
                       {"product", "Mul", {{"ten"}, {"scale"}}},
                       {"y", "Cast", {{"product"}}, {}, {{"DstT", DType::kInt32}}}},
                      {float_vector(std::vector<float>(10, 10))});
  };
  expect_never_moved(scaled({"ten", "Cast", {{"size"}}, {}, {{"DstT", DType::kFloat32}}}),
                     {.fp16 = true});
  ThreeModes of_data = scaled({"ten", "Identity", {{"0"}}});
  EXPECT_THAT(of_data.perturbed({0}), Each(7));
  EXPECT_THAT(of_data.perturbed({1}), Each(6));
}

TEST(Cast, RoundsToItsTargetInEveryRun) {
  const ThreeModes cast("Cast", {float_vector({1 + 0x3p-12F})}, {{"DstT", DType::kFloat16}});
  EXPECT_THAT(cast.float64, ElementsAre(1 + 0x1p-10));
  expect_never_moved({"Cast", {float_vector({1 + 0x3p-12F})}, {{"DstT", DType::kFloat16}}});
}

TEST(Freedom, HalfStorageMovesInputsAndResultsByItsOwnEpsilon) {
  const double x = 1.1F;
  ThreeModes input("Identity", {float_vector({1.1F, 2})});
  EXPECT_THAT(input.perturbed({0, {.fp16 = true}}), ElementsAre(x * (1 + 0x1p-10), 2));
  EXPECT_THAT(input.perturbed({1, {.bf16 = true}}), ElementsAre(x * (1 - 0x1p-7), 2));
  ThreeModes square("Square", {float_vector({1.1F})});
  EXPECT_NEAR(square.perturbed({0, {.fp16 = true}})[0], x * x * std::pow(1 + 0x1p-10, 3), 2 * kEps);
}

TEST(Freedom, HalfStorageHasItsOwnRange) {
  ThreeModes graph("Identity", {float_vector({1e5F, 1e-6F})});
  EXPECT_THAT(graph.perturbed({1, {.fp16 = true}}), ElementsAre(INFINITY, 0));
  EXPECT_THAT(graph.perturbed({1, {.bf16 = true}}), ElementsAre(testing::Lt(1e5), testing::Gt(0)));
}

TEST(Freedom, HalfStorageBoundsAnExactResultWithoutMovingIt) {
  ThreeModes empty("UnsortedSegmentMax",
                   {float_vector({}), Tensor(DType::kInt32, {0}), Tensor::scalar(1)});
  EXPECT_THAT(empty.perturbed({0, {.fp16 = true}}), ElementsAre(-INFINITY));
  EXPECT_THAT(empty.perturbed({0, {.bf16 = true}}), ElementsAre(-INFINITY));
  EXPECT_THAT(ThreeModes("Floor", {float_vector({2.5})}).perturbed({0, {.fp16 = true}}),
              ElementsAre(2));
}

TEST(Freedom, WinogradAddsTheTilesLargestSumTo3x3Convolutions) {
  const auto extra = [](std::int64_t size) {
    // Two images, of ones and of threes, and two channels, with weights 1 and 2.
    std::vector<float> pixels(size * size, 1);
    pixels.resize(2 * size * size, 3);
    std::vector<float> weights;
    while (weights.size() < pixels.size()) weights.insert(weights.end(), {1, 2});
    ThreeModes convolution(
        "Conv2D",
        {Tensor::of<float>({2, size, size, 1}, pixels),
         Tensor::of<float>({size, size, 1, 2}, weights)},
        {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}}, {"padding", std::string("VALID")}});
    const Perturbation winograd{.freedom = {.winograd = true}};
    return std::vector{convolution.moved(winograd, 0) - convolution.moved({}, 0),
                       convolution.moved(winograd, 1) - convolution.moved({}, 1)};
  };
  // The sums are exact without the transform, so their own √9 comes with it.
  EXPECT_THAT(extra(3), ElementsAre((32 + 3) * 9, (32 + 3) * 18));
  EXPECT_THAT(extra(2), ElementsAre(0, 0));
}

TEST(Freedom, WinogradIgnoresASumThatIsNotFinite) {
  for (const float spoiler : {INFINITY, NAN}) {
    // The spoiler under the second output must not widen the first one's allowance.
    std::vector<float> pixels(12, 1);
    pixels.back() = spoiler;
    ThreeModes convolution(
        "Conv2D",
        {Tensor::of<float>({1, 3, 4, 1}, pixels),
         Tensor::of<float>({3, 3, 1, 1}, std::vector<float>(9, 1))},
        {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}}, {"padding", std::string("VALID")}});
    EXPECT_EQ(convolution.moved({.freedom = {.winograd = true}}), (32 + 3) * 9);
  }
}

TEST(InputUncertainty, MovesFeedsButNotConstants) {
  const Perturbation uncertain{.input_uncertainty = 1e-9};
  EXPECT_DOUBLE_EQ(ThreeModes("Identity", {float_vector({0})}).perturbed(uncertain)[0], 1e-9);
  EXPECT_EQ(ThreeModes({literal("y", float_vector({0}))}, {}).perturbed(uncertain)[0], 0);
}

TEST(SumBounds, ARunThatTakesAnotherPathLeavesThemAsTheyWere) {
  // Run 1 flushes the denormal, so Unique gives it two elements where the others have three.
  ThreeModes graph({{"unique", "Unique", {{"0"}}}, {"y", "Cumsum", {{"unique"}, {"1"}}}},
                   {float_vector({0, 1e-40F, 1}), Tensor::scalar(0)});
  const std::vector<double> before = graph.perturbed({0});
  EXPECT_EQ(graph.perturbed({1}).size(), 2U);
  // Were this run to measure again, it would leave bounds for its own, larger values.
  graph.perturbed({0, {.bf16 = true}});
  EXPECT_EQ(graph.perturbed({0}), before);
}

}  // namespace
}  // namespace assay::reference
