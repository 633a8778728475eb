#include "formats/graphdef/graph_def.h"
#include "graph/tests/matchers.h"
#include "optimized_kernels/operators/table.h"
#include "optimized_kernels/plan/arena.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = PlanDescription::Kind;

auto is_node(Kind kind, const char* name, const char* op = "") {
  return testing::FieldsAre(kind, name, op);
}

auto is_float_edge(int from, int to, const Shape& shape) {
  return testing::FieldsAre(from, to, DType::kFloat32, PartialShape(shape));
}

TEST(Plan, AnAssertedSumLeavesInputAddAndOutput) {
  const Graph graph = parse_graph_def(R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "ordered" op: "LessEqual" input: "x" input: "x" }
      node { name: "check" op: "Assert" input: "ordered" input: "x" }
      node { name: "twice" op: "Add" input: "x" input: "x" input: "^check" })",
                                      Encoding::kText);
  const Tensor inputs[] = {Tensor::of<float>({1, 3}, {1, 2, 3})};
  Runtime runtime(graph, {{"x"}}, {{"twice"}});

  const PlanDescription plan = runtime.describe(inputs);
  EXPECT_THAT(plan.nodes,
              ElementsAre(is_node(Kind::kInput, "x"), is_node(Kind::kStep, "twice", "Add"),
                          is_node(Kind::kOutput, "twice")));
  EXPECT_THAT(plan.edges, ElementsAre(is_float_edge(0, 1, {1, 3}), is_float_edge(0, 1, {1, 3}),
                                      is_float_edge(1, 2, {1, 3})));
  EXPECT_EQ(to_string(plan),
            "  %0 input    x\n"
            "  %1 step     twice (Add) <- %0 float32[1,3], %0 float32[1,3]\n"
            "  %2 output   twice <- %1 float32[1,3]\n"
            "arena: 64 bytes\n");
  EXPECT_THAT(runtime.run(inputs)[0].data<float>(), ElementsAre(2, 4, 6));
}

TEST(Plan, AnAssertTakesItsUnfedPlaceholderWithIt) {
  const Graph graph = parse_graph_def(R"(
      node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "b" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "unfed" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
      node { name: "gap" op: "Sub" input: "a" input: "b" }
      node { name: "check" op: "Assert" input: "unfed" input: "gap" }
      node { name: "total" op: "Add" input: "a" input: "gap" input: "^check" })",
                                      Encoding::kText);
  const Tensor inputs[] = {Tensor::of<float>({2, 1}, {5, 7}), Tensor::of<float>({2}, {1, 2})};
  Runtime runtime(graph, {{"a"}, {"b"}}, {{"total"}});

  const PlanDescription plan = runtime.describe(inputs);
  EXPECT_THAT(plan.nodes,
              ElementsAre(is_node(Kind::kInput, "a"), is_node(Kind::kInput, "b"),
                          is_node(Kind::kStep, "gap", "Sub"), is_node(Kind::kStep, "total", "Add"),
                          is_node(Kind::kOutput, "total")));
  EXPECT_THAT(plan.edges, ElementsAre(is_float_edge(0, 2, {2, 1}), is_float_edge(1, 2, {2}),
                                      is_float_edge(0, 3, {2, 1}), is_float_edge(2, 3, {2, 2}),
                                      is_float_edge(3, 4, {2, 2})));
  EXPECT_THAT(runtime.run(inputs)[0].data<float>(), ElementsAre(9, 8, 13, 12));
}

TEST(Plan, ConstantsAreFoldedAndIdentitiesVanish) {
  TestGraph g;
  const std::string folded = g.op("Sin", {g.op("Mul", {g.weights({3}), g.weights({})})});
  const std::string y = g.op("Identity", {g.op("Mul", {g.input({2, 3}), folded})});
  EXPECT_THAT(g.steps({y, folded}), ElementsAre("Mul"));
  g.expect_agreement({y, folded, g.feeds[0].node, y});
}

TEST(Plan, AStatefulOpIsNeverFolded) {
  TestGraph g;
  const std::string y = g.op("CheckNumerics", {g.weights({3})}, {{"message", std::string("hm")}});
  EXPECT_THAT(g.steps({y}), ElementsAre("reference CheckNumerics"));
}

TEST(Plan, KernelsResumeAfterABorrowedNode) {
  TestGraph g;
  const std::string y = g.op("Relu", {g.op("MatrixDiag", {g.op("Neg", {g.input({5})})})});
  EXPECT_THAT(g.steps({y}), ElementsAre("Neg", "reference MatrixDiag", "Relu"));
  g.expect_agreement({y}, 1);
}

TEST(Plan, TheLastPlanLetsGoOfTheGraphsWeights) {
  TestGraph g;
  auto elements = std::make_shared<std::array<float, 12>>();
  elements->fill(2);
  const std::string y = g.op(
      "MatMul", {g.input({2, 3}), g.constant(Tensor::over(DType::kFloat32, {3, 4}, elements))});
  const Tensor expected = g.runtime({y}).run(g.inputs)[0].clone();
  const std::string description = to_string(g.runtime({y}).describe(g.inputs));
  Runtime runtime(std::move(g.graph), g.feeds, {{y}});
  runtime.prepare(g.inputs);
  EXPECT_GT(elements.use_count(), 1);
  runtime.prepare_last(g.inputs);
  EXPECT_EQ(elements.use_count(), 1);
  EXPECT_EQ(runtime.run(g.inputs)[0], expected);
  EXPECT_EQ(to_string(runtime.describe(g.inputs)), description);
  EXPECT_THAT(error_of(runtime, std::vector{g.random({5, 3})}), testing::HasSubstr("last plan"));
}

TEST(Plan, AChainWorksInPlaceButSparesWhatIsReadLater) {
  TestGraph g;
  const std::string kept = g.op("Neg", {g.input({16})});
  std::string y = kept;
  for (int i = 0; i < 5; ++i) y = g.op("Tanh", {y});
  y = g.op("Sub", {y, kept});
  const Options apart{.disabled_rewrites = {"fuse_chain"}};
  EXPECT_EQ(g.runtime({y}, apart).describe(g.inputs).arena_bytes, 2 * 16 * sizeof(float));
  g.expect_agreement({y}, 0, apart);
}

TEST(Plan, ALongChainNeedsNoDeepStack) {
  TestGraph g;
  std::string y = g.input({1});
  for (int i = 0; i < 5000; ++i) y = g.op("Neg", {y});
  Runtime runtime = g.runtime({y});
  EXPECT_EQ(runtime.run(g.inputs)[0], g.inputs[0]);
}

TEST(Runtime, PlansAgainForNewShapes) {
  TestGraph g;
  Runtime runtime = g.runtime({g.op("Neg", {g.input({1})})});
  for (const std::int64_t size : {1, 2, 3, 0, 4, 5, 1, 5}) {
    const Tensor inputs[] = {g.random({size})};
    const Tensor& y = runtime.run(inputs)[0];
    ASSERT_EQ(y.shape(), Shape{size});
    for (int i = 0; i < size; ++i) EXPECT_EQ(y.data<float>()[i], -inputs[0].data<float>()[i]);
  }
}

TEST(Runtime, TakesItsOwnResultsAsInputs) {
  TestGraph g;
  const std::string a = g.feed(Tensor::scalar(1.0f));
  const std::string b = g.feed(Tensor::scalar(1.0f));
  Runtime fibonacci = g.runtime({b, g.op("Add", {a, b})});
  std::span<const Tensor> pair = g.inputs;
  for (int i = 0; i < 5; ++i) pair = fibonacci.run(pair);
  EXPECT_THAT(pair, ElementsAre(Tensor::scalar(8.0f), Tensor::scalar(13.0f)));
}

TEST(Runtime, PassesStringsThrough) {
  TestGraph g;
  g.expect_agreement({g.op("Identity", {g.feed(Tensor::scalar(std::string("text")))})});
}

TEST(Runtime, NamesTheNodeWhoseShapesClash) {
  TestGraph g;
  Runtime runtime = g.runtime({g.op("Add", {g.input({2}), g.input({3})})});
  EXPECT_THAT(error_of(runtime, g.inputs), HasSubstr("node \"Add2\" (Add)"));
}

TEST(Runtime, RefusesBadOptions) {
  TestGraph g;
  EXPECT_THROW(g.runtime({}, {.threads = 0}), Error);
  EXPECT_THAT([&] { g.runtime({}, {.disabled_rewrites = {"fuse_all"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("fuse_bias")));
}

TEST(Runtime, ListsItsKernels) {
  EXPECT_TRUE(has_kernel("Conv2D"));
  EXPECT_TRUE(has_kernel("FusedBatchNormV3"));
  EXPECT_FALSE(has_kernel("Where"));
  EXPECT_TRUE(has_kernel("NoOp"));
  EXPECT_FALSE(has_kernel("TensorArrayCloseV3"));
}

TEST(OperatorTable, HasARowForEachOpAndDtype) {
  const OperatorDef floats[] = {{"Add", DType::kFloat32}};
  const OperatorDef bytes[] = {{"Add", DType::kInt8 | DType::kUInt8}, {"Mul", DType::kInt8}};
  const OperatorTable table = {floats, bytes};
  EXPECT_EQ(table.find("Add", DType::kFloat32), &floats[0]);
  EXPECT_EQ(table.find("Add", DType::kUInt8), &bytes[0]);
  EXPECT_EQ(table.find("Mul", DType::kFloat32), nullptr);

  const OperatorDef again[] = {{"Add", kUnsigned}};
  EXPECT_ERROR(OperatorTable({floats, bytes, again}), "Add has two operators for uint8");
}

TEST(ArenaLayout, ReusesAndJoinsGaps) {
  ArenaLayout layout;
  const std::size_t first = layout.allocate(64);
  const std::size_t second = layout.allocate(1);
  const std::size_t third = layout.allocate(100);
  EXPECT_THAT((std::vector{first, second, third}), ElementsAre(0, 64, 128));
  layout.release(first, 64);
  layout.release(second, 1);
  EXPECT_EQ(layout.allocate(128), 0);
  layout.release(third, 100);
  EXPECT_EQ(layout.allocate(192), third) << "a gap at the end grows";
  EXPECT_EQ(layout.size(), 320);
}

}  // namespace
}  // namespace assay::optimized
