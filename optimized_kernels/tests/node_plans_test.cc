#include "optimized_kernels/plan/node_plans.h"

#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/tests/test_graph.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {
namespace {

/// The rows of a fed matrix whose fed score is positive. Only a run shows how many there are.
class NodePlansTest : public testing::Test, protected TestGraph {
 protected:
  std::string chosen_rows(std::int64_t width) {
    const std::string where =
        op("Where", {op("Greater", {input({40}), constant(Tensor::scalar(0.0F))})});
    return op("GatherNd", {input({40, width}), where});
  }

  /// Expects one runtime to follow the reference through several draws of the inputs.
  void expect_runs(const std::string& y, std::int64_t fallback_nodes) {
    Runtime lasting = runtime({y});
    for (int run = 0; run < 24; ++run) {
      for (Tensor& input : inputs) input = random(input.shape());
      expect_agreement({y}, fallback_nodes);
      EXPECT_EQ(lasting.run(inputs)[0], runtime({y}).run(inputs)[0]);
    }
  }
};

TEST_F(NodePlansTest, LargeNodesOfTheRemainderRunOnOperators) {
  const std::string hidden = op("Relu", {op("MatMul", {chosen_rows(32), weights({32, 48})})});
  expect_runs(op("MatMul", {hidden, input({48, 3})}), 1);
}

TEST_F(NodePlansTest, ALayerAndItsActivationShareAPlan) {
  const std::string sums =
      op("BiasAdd", {op("MatMul", {chosen_rows(32), weights({32, 48})}), weights({48})});
  const std::string is_positive = op("Greater", {sums, constant(Tensor::scalar(0.0F))});
  expect_runs(op("Select", {is_positive, sums, op("Mul", {sums, weights({48})})}), 1);
}

TEST_F(NodePlansTest, OnlyANodeWithNoOperatorIsBorrowedFromItsGroup) {
  const std::string x = op("Tanh", {chosen_rows(64)});
  expect_runs(op("Neg", {op("TanhGrad", {x, x})}), 2);
}

TEST_F(NodePlansTest, ALongChainIsCutIntoGroups) {
  std::string y = chosen_rows(64);
  for (int link = 0; link < 40; ++link) y = op("AddV2", {op("Neg", {y}), op("Tanh", {y})});
  expect_runs(y, 1);
}

TEST_F(NodePlansTest, ANodeIsFusibleIfOneGroupAloneReadsIt) {
  const std::string x = op("Abs", {input({4, 4})});
  const std::string product = op("MatMul", {x, x});
  const std::string twice_read = op("Neg", {product});
  const std::string gate = op("Sigmoid", {twice_read});
  const std::string shared = op("Mul", {twice_read, gate});
  const std::string fetched = op("Exp", {shared});
  const std::vector<TensorName> fetches = {
      {fetched}, {op("Tanh", {shared})}, {op("Neg", {fetched})}};
  const reference::BoundGraph bound =
      reference::bind_graph(graph, reference::make_feeds(feeds, inputs), fetches);
  Names found;
  for (const reference::BoundNode* node : find_fusible_nodes(bound))
    found.push_back(node->node.name);
  EXPECT_THAT(found, testing::UnorderedElementsAre(product, twice_read, gate));
}

TEST_F(NodePlansTest, AnOutputInUseSurvivesTheNodesNextEvaluation) {
  const reference::BoundNode node =
      reference::bind_node({.name = "y", .op = "Neg"}, {DType::kFloat32});
  NodePlans plans({}, {.isa = best_isa()}, {});
  reference::RunState state;
  std::vector<reference::Value> xs, ys;
  for (int turn = 0; turn < 4; ++turn) {
    xs.emplace_back(random({300}));
    ys.push_back(plans.run(node, {xs.back()}, state)[0]);
  }
  for (int turn = 0; turn < 4; ++turn) {
    const Tensor& x = reference::as_tensor(xs[turn]);
    EXPECT_EQ(reference::as_tensor(ys[turn]), evaluate_node(node, {x})[0]);
  }
}

TEST_F(NodePlansTest, APlanHoldsOnlyForTheValuesThatDecidedIt) {
  const std::string is_first = op("Greater", {input({}), constant(Tensor::scalar(0.0F))});
  const std::string axis = op("Cast", {is_first}, {{"DstT", DType::kInt32}});
  const std::string rows = chosen_rows(32);
  const std::string square = op("MatMul", {rows, rows}, {{"transpose_a", true}});
  expect_runs(op("Max", {square, axis}), 1);
}

TEST_F(NodePlansTest, SmallNodesAndThoseWithNoOperatorGoToTheReference) {
  expect_runs(op("Neg", {chosen_rows(2)}), 3);
  expect_runs(op("MatrixDiag", {chosen_rows(32)}), 2);
}

TEST_F(NodePlansTest, TheReferenceNamesAFault) {
  const std::string y = op("MatMul", {chosen_rows(32), weights({31, 4})});
  Runtime faulty = runtime({op("Relu", {y})});
  EXPECT_THAT(error_of(faulty, inputs), testing::StartsWith("node \"" + y + "\" (MatMul)"));
}

}  // namespace
}  // namespace assay::optimized
