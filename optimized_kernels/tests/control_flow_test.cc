#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using testing::ElementsAre;

/// Adds a function that applies `op` to one float32 tensor.
FunctionName add_unary_function(TestGraph& g, const std::string& name, const std::string& op) {
  g.graph.functions[name] = {.inputs = {{"x", DType::kFloat32}},
                             .outputs = {{"y", DType::kFloat32}},
                             .nodes = {{.name = "result", .op = op, .inputs = {{"x"}}}},
                             .results = {TensorName::parse("result:y:0")}};
  return {name};
}

std::string add_if(TestGraph& g, const std::string& predicate, const std::string& x) {
  return g.op("If", {predicate, x},
              {{"then_branch", add_unary_function(g, "negate", "Neg")},
               {"else_branch", add_unary_function(g, "square", "Square")},
               {"Tout", std::vector{DType::kFloat32}}});
}

/// predicate ? -x : x²
std::string add_switch_and_merge(TestGraph& g, const std::string& predicate, const std::string& x) {
  const std::string branch = g.op("Switch", {x, predicate});
  return g.op("Merge", {g.op("Square", {branch}), g.op("Neg", {branch + ":1"})});
}

std::string computed_predicate(TestGraph& g) { return g.op("IsFinite", {g.input({})}); }

TEST(ControlFlow, ACallIsInlined) {
  TestGraph g;
  const Attributes call = {{"f", add_unary_function(g, "negate", "Neg")},
                           {"Tout", std::vector{DType::kFloat32}}};
  const std::string y =
      g.op("PartitionedCall", {g.op("PartitionedCall", {g.input({3})}, call)}, call);
  EXPECT_THAT(g.steps({y}), ElementsAre("Chain+Neg+Neg"));
  g.expect_agreement({y});
}

TEST(ControlFlow, InliningStopsBeforeItFillsTheMemory) {
  TestGraph g;
  const auto call = [](const FunctionName& callee) {
    return Attributes{{"f", callee}, {"Tout", std::vector{DType::kFloat32}}};
  };
  // It makes 2^60 calls, and none adds a step.
  FunctionName callee{"f"};
  g.graph.functions["f"] = {
      .inputs = {{"x", DType::kFloat32}}, .outputs = {{"y", DType::kFloat32}}, .results = {{"x"}}};
  for (int depth = 0; depth < 60; ++depth) {
    Function& caller = g.graph.functions[callee.name + "f"] = g.graph.functions["f"];
    caller.nodes = {{"once", "PartitionedCall", {{"x"}}, {}, call(callee)},
                    {"twice", "PartitionedCall", {{"once", 0, "output"}}, {}, call(callee)}};
    caller.results = {{"twice", 0, "output"}};
    callee.name += "f";
  }
  EXPECT_THAT(g.steps({g.op("PartitionedCall", {g.input({3})}, call(callee))}),
              testing::Contains(testing::StartsWith("reference ")));
}

TEST(ControlFlow, AFunctionThatManyBranchesShareIsSearchedForStateOnce) {
  TestGraph g;
  const auto either_way = [](const FunctionName& callee) {
    return Attributes{
        {"then_branch", callee}, {"else_branch", callee}, {"Tout", std::vector{DType::kFloat32}}};
  };
  const Attributes yes = {{"dtype", DType::kBool}, {"value", Tensor::scalar(true)}};
  // There are 2^60 ways down to the Neg.
  FunctionName callee = add_unary_function(g, "f", "Neg");
  for (int depth = 0; depth < 60; ++depth) {
    g.graph.functions[callee.name + "f"] = {
        .inputs = {{"x", DType::kFloat32}},
        .outputs = {{"y", DType::kFloat32}},
        .nodes = {{"yes", "Const", {}, {}, yes},
                  {"if", "If", {{"yes", 0, "output"}, {"x"}}, {}, either_way(callee)}},
        .results = {{"if", 0, "output"}}};
    callee.name += "f";
  }
  const std::string y =
      g.op("If", {g.constant(Tensor::scalar(true)), g.input({3})}, either_way(callee));
  EXPECT_THAT(g.steps({y}), ElementsAre("Neg"));
}

TEST(ControlFlow, AFedPredicateIsPartOfThePlansKey) {
  for (const auto add_branch : {add_if, add_switch_and_merge}) {
    TestGraph g;
    const std::string predicate = g.feed(Tensor::scalar(true));
    const std::string y = add_branch(g, predicate, g.feed(Tensor::scalar(3.0f)));
    EXPECT_THAT(g.steps({y}), ElementsAre("Neg"));
    Runtime runtime = g.runtime({y});
    EXPECT_EQ(runtime.run(g.inputs)[0], Tensor::scalar(-3.0f));
    g.inputs[0].data<bool>()[0] = false;
    EXPECT_EQ(runtime.run(g.inputs)[0], Tensor::scalar(9.0f));
    EXPECT_EQ(runtime.fallback_nodes(), 0);
  }
}

TEST(ControlFlow, AComputedPredicateGoesToTheReference) {
  TestGraph g;
  const std::string x = g.op("Tanh", {g.input({3})});
  const std::string y = add_if(g, computed_predicate(g), x);
  EXPECT_THAT(g.steps({y}), ElementsAre("IsFinite", "Tanh", "reference If"));
  g.expect_agreement({y, x}, 2);
  const std::string merged = add_switch_and_merge(g, computed_predicate(g), x);
  g.expect_agreement({merged, merged + ":1"}, 3);
}

TEST(ControlFlow, AKnownBranchMayHoldAnUnknownOne) {
  TestGraph g;
  const std::string outer = g.op("Switch", {g.input({3}), g.constant(Tensor::scalar(true))});
  const std::string inner = add_if(g, computed_predicate(g), outer + ":1");
  const std::string y = g.op("Merge", {g.op("Exp", {outer}), inner});
  g.expect_agreement({y, y + ":1"}, 4);
}

TEST(ControlFlow, AnAssertBehindABranchIsDropped) {
  TestGraph g;
  const std::string predicate = computed_predicate(g);
  const std::string branch = g.op("Switch", {predicate, predicate});
  const std::string failed = g.op("Identity", {branch, "^" + g.op("Assert", {branch})});
  const std::string guard = g.op("Merge", {failed, branch + ":1"});
  const std::string y = g.op("Neg", {g.input({2}), "^" + guard});
  EXPECT_THAT(g.steps({y}), ElementsAre("Neg"));
  g.expect_agreement({y});
}

TEST(ControlFlow, ALoopThatFloatsDecideRunsOnTheReference) {
  TestGraph g;
  const Attributes frame = {{"frame_name", std::string("doubling")}};
  const std::string start = g.op("Enter", {g.op("Abs", {g.feed(Tensor::scalar(-3.0f))})}, frame);
  const std::string merge = g.op("Merge", {start});
  const std::size_t merge_index = g.graph.nodes.size() - 1;
  const std::string limit = g.constant(Tensor::scalar(20.0f));
  g.graph.nodes.back().control_inputs = {merge};
  const std::string branch =
      g.op("Switch", {merge, g.op("LoopCond", {g.op("Less", {merge, limit})})});
  const std::string next = g.op("NextIteration", {g.op("Add", {branch + ":1", branch + ":1"})});
  g.graph.nodes[merge_index].inputs.push_back({next});
  Runtime runtime = g.runtime({g.op("Exit", {branch})});
  EXPECT_EQ(runtime.run(g.inputs)[0], Tensor::scalar(24.0f));
  EXPECT_GT(runtime.fallback_nodes(), 0);
}

TEST(ControlFlow, FetchingABranchNotTakenIsAnError) {
  TestGraph g;
  Runtime runtime = g.runtime({g.op("Switch", {g.input({2}), g.constant(Tensor::scalar(true))})});
  EXPECT_THAT(error_of(runtime, g.inputs), testing::HasSubstr("output 0"));
}

}  // namespace
}  // namespace assay::optimized
