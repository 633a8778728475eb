#include <limits>

#include "graph/convert.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

/// Numbers that repeat, with some at and beyond the ends of the integers.
std::string feed_extremes(TestGraph& g, DType dtype, const Shape& shape) {
  using Limits = std::numeric_limits<double>;
  const double values[] = {0,       -0.0,   1,      -2.75,   7.5,  0x1p31 - 128,       0x1p31,
                           -0x1p31, 0x1p40, 0x1p63, -0x1p64, 0.25, Limits::quiet_NaN()};
  Tensor tensor(DType::kFloat64, shape);
  std::size_t next = g.inputs.size();
  for (double& x : tensor.data<double>()) x = values[next++ % std::size(values)];
  return g.feed(convert(tensor, dtype));
}

const std::pair<Shape, Shape> kBroadcastPairs[] = {
    {{50}, {50}},         {{}, {}},     {{13}, {13}},
    {{13, 1}, {13}},      {{}, {2, 7}}, {{3, 1, 5}, {2, 1}},
    {{3, 12000}, {3, 1}},
};

TEST(PlainOperators, ComparisonsAndInt32ArithmeticBroadcast) {
  for (const auto& [first, second] : kBroadcastPairs) {
    for (const DType dtype : {DType::kFloat32, DType::kInt32}) {
      TestGraph g;
      const Names operands = {feed_extremes(g, dtype, first), feed_extremes(g, dtype, second)};
      Names ops = {"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"};
      if (dtype == DType::kInt32)
        ops.insert(ops.end(), {"Add", "Sub", "Mul", "Maximum", "Minimum"});
      Names results;
      for (const std::string& op : ops) results.push_back(g.op(op, operands));
      g.expect_agreement(results, 0, {.threads = 2});
    }
  }
}

TEST(PlainOperators, EqualLeavesShapesThatDoNotBroadcastToTheReference) {
  TestGraph g;
  g.expect_agreement(
      {g.op("Equal", {g.input({2}), g.input({3})}, {{"incompatible_shape_error", false}})}, 1);
}

TEST(PlainOperators, CastsSaturateAndWrapAsTheReferenceDoes) {
  const DTypeSet dtypes =
      kIndexTypes | DType::kInt8 | DType::kUInt8 | DType::kFloat32 | DType::kBool;
  for (const DType from : dtypes.list()) {
    TestGraph g;
    const std::string x = feed_extremes(g, from, {13});
    for (const DType to : dtypes.list()) g.expect_agreement({g.op("Cast", {x}, {{"DstT", to}})});
  }
}

TEST(PlainOperators, ArgExtremesTakeTheFirstAndSkipNan) {
  for (const DType dtype : {DType::kInt8, DType::kUInt8, DType::kInt32, DType::kFloat32}) {
    TestGraph g;
    const std::string x = feed_extremes(g, dtype, {30, 11, 10});
    Names results;
    for (const int axis : {0, 1, -1}) {
      results.push_back(g.op("ArgMax", {x, g.integer(axis)}));
      results.push_back(g.op("ArgMin", {x, g.integer(axis)}, {{"output_type", DType::kInt32}}));
    }
    g.expect_agreement(results);
  }
}

TEST(PlainOperators, FlooredDivisionWrapsAndRefusesZero) {
  TestGraph g;
  const Names operands = {feed_extremes(g, DType::kInt32, {13, 1}),
                          g.feed(Tensor::of<int>({5}, {-1, 2, -3, INT32_MIN, INT32_MAX}))};
  const Names results = {g.op("FloorDiv", operands), g.op("FloorMod", operands)};
  g.expect_agreement(results);
  g.inputs[1].data<int>()[2] = 0;
  Runtime runtime = g.runtime(results);
  EXPECT_THAT(error_of(runtime, g.inputs), testing::HasSubstr("integer division by zero"));
}

TEST(PlainOperators, GatherNdChecksEachIndex) {
  TestGraph g;
  const std::string y =
      g.op("GatherNd", {g.input({3, 4, 5}), g.feed(Tensor::of<int>({2, 2}, {2, 3, 0, 1}))});
  g.expect_agreement({y});
  g.inputs[1].data<int>()[3] = 4;
  Runtime runtime = g.runtime({y});
  EXPECT_THAT(error_of(runtime, g.inputs), testing::HasSubstr("is out of range for shape"));
}

TEST(PlainOperators, SelectsLineTheirConditionsUpWithOppositeEnds) {
  for (const DType dtype :
       {DType::kInt8, DType::kInt16, DType::kInt32, DType::kInt64, DType::kComplex128}) {
    TestGraph g;
    const std::string condition = g.feed(Tensor::of<bool>({3}, {true, false, false}));
    const std::string t = g.feed(from_vector<int>(dtype, {3, 3}, {2, 3, 4, 5, 6, 7, 8, 9, 10}));
    const std::string e =
        g.feed(from_vector<int>(dtype, {3, 3}, {-1, -2, -3, -4, -5, -6, -7, -8, -9}));
    const std::string stretched = g.feed(from_vector<int>(dtype, {2, 1, 1}, {20, 30}));
    g.expect_agreement({g.op("Select", {condition, t, e}), g.op("SelectV2", {condition, t, e}),
                        g.op("SelectV2", {condition, stretched, e})});
  }
}

}  // namespace
}  // namespace assay::optimized
