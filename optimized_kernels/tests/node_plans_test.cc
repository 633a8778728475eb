#include "optimized_kernels/plan/node_plans.h"

#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/tests/test_graph.h"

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

TEST_F(NodePlansTest, AnOutputInUseSurvivesTheNodesNextEvaluation) {
  const reference::BoundNode node =
      reference::bind_node({.name = "y", .op = "Neg"}, {DType::kFloat32});
  NodePlans plans({}, {.isa = best_isa()});
  std::vector<reference::Value> xs, ys;
  for (int turn = 0; turn < 4; ++turn) {
    xs.emplace_back(random({300}));
    ys.push_back(plans.run(node, std::span(xs).last(1)).value()[0]);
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
  Runtime faulty = runtime({y});
  EXPECT_THAT(error_of(faulty, inputs), testing::StartsWith("node \"" + y + "\" (MatMul)"));
}

}  // namespace
}  // namespace assay::optimized
