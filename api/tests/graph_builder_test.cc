#include "api/graph_builder.h"

#include <gmock/gmock.h>

#include "api/ops.h"

namespace assay::api {
namespace {

void expect_build_error(const std::function<void()>& build, const char* reason) {
  EXPECT_THAT(build, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(reason)));
}

TEST(GraphBuilder, InfersStaticShapes) {
  GraphBuilder graph;
  const Output image = graph.placeholder("image", DType::kFloat32, {1, 9, 9, 3});
  const Output filter = graph.constant(Tensor(DType::kFloat32, {3, 3, 3, 8}));
  const Output features = conv2d(image, filter, {.strides = {2, 1}});
  EXPECT_EQ(features.shape(), Shape({1, 4, 7, 8}));
  EXPECT_EQ(reshape(features, {-1, 8}).shape(), Shape({28, 8}));
  EXPECT_EQ(relu(graph.placeholder("open", DType::kFloat32)).shape(), std::nullopt);
}

TEST(GraphBuilder, GivesEveryOutputOfAGenericCall) {
  GraphBuilder graph;
  const Output x = graph.placeholder("x", DType::kFloat32, {5});
  const std::vector<Output> top =
      graph.call("TopKV2", {x, graph.constant(Tensor::scalar(2))}, {}, "top");
  ASSERT_EQ(top.size(), 2);
  EXPECT_EQ(to_string(top[1].name()), "top:1");
  EXPECT_EQ(graph.find("top:1").dtype(), DType::kInt32);
}

TEST(GraphBuilder, ThrowsWhereABadNodeIsBuiltAndAddsNothing) {
  GraphBuilder graph;
  const Output x = graph.placeholder("x", DType::kFloat32, {2, 3});
  const Output bytes = graph.placeholder("bytes", DType::kUInt8, {2, 3});
  expect_build_error([&] { matmul(x, x); }, "(MatMul)");
  expect_build_error([&] { x + bytes; }, "(float32, uint8)");
  expect_build_error([&] { bytes * 0.5; }, "cannot hold 0.5");
  expect_build_error([&] { bytes + -1; }, "cannot hold -1");
  expect_build_error([&] { call("Rleu", {x}); }, "not implemented");
  expect_build_error([&] { call("LeakyRelu", {x}, {{"alfa", 0.1F}}); }, "no attribute \"alfa\"");
  expect_build_error([&] { named("x", x); }, "already has");
  expect_build_error([&] { named("a b", x); }, "cannot name");
  expect_build_error([&] { graph.placeholder("y", DType::kBool, {-2}); }, "open size");
  expect_build_error([&] { x + GraphBuilder().constant(Tensor()); }, "another graph");
  expect_build_error([&] { graph.find("x:1"); }, "x");
  EXPECT_EQ(graph.graph().nodes.size(), 2);
}

}  // namespace
}  // namespace assay::api
