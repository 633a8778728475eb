#include "reference_kernels/interpreter/interpreter.h"

#include "base/limits.h"
#include "formats/graphdef/graph_def.h"
#include "graph/tests/matchers.h"

namespace assay::reference {
namespace {

/// Fetches "y" of a text graph that has a placeholder "x".
Tensor fetch_y(const std::string& nodes, const Tensor& x) {
  const Graph graph =
      parse_graph_def(R"(node { name: "x" op: "Placeholder" })" + nodes, Encoding::kText);
  const Feed feeds[] = {{{"x"}, x.dtype()}};
  const TensorName fetches[] = {{"y"}};
  return Interpreter(graph, feeds, fetches).run(std::span(&x, 1)).at(0);
}

TEST(Assert, FailsWithItsDataWhenFalse) {
  const std::string guarded = R"(
      node { name: "check" op: "Assert" input: ["x", "x"] }
      node { name: "y" op: "Identity" input: ["x", "^check"] })";
  EXPECT_EQ(fetch_y(guarded, Tensor::scalar(true)), Tensor::scalar(true));
  EXPECT_ERROR(fetch_y(guarded, Tensor::scalar(false)),
               R"(failed: node "check" (Assert): assertion failed: bool[] {false})");
  EXPECT_EQ(fetch_y(guarded, Tensor::scalar(0.0F)), Tensor::scalar(0.0F)) << "it is no boolean";
}

TEST(Assert, RunsBehindSwitchAndMerge) {
  const std::string guarded = R"(
      node { name: "switch" op: "Switch" input: ["x", "x"] }
      node { name: "if_false" op: "Identity" input: "switch:0" }
      node { name: "check" op: "Assert" input: "switch:0" }
      node { name: "checked" op: "Identity" input: ["if_false", "^check"] }
      node { name: "merge" op: "Merge" input: ["checked", "switch:1"] }
      node { name: "y" op: "Identity" input: ["x", "^merge"] })";
  EXPECT_EQ(fetch_y(guarded, Tensor::scalar(true)), Tensor::scalar(true));
  EXPECT_ERROR(fetch_y(guarded, Tensor::scalar(false)), "assertion failed");
}

TEST(Assert, RunsBehindIf) {
  const std::string guarded = R"(
      node { name: "guard" op: "If" input: ["x", "x"]
             attr { key: "Tout" value { list {} } }
             attr { key: "then_branch" value { func { name: "fine" } } }
             attr { key: "else_branch" value { func { name: "complain" } } } }
      node { name: "y" op: "Identity" input: ["x", "^guard"] }
      library {
        function { signature { name: "fine" input_arg { name: "c" type: DT_BOOL } } }
        function { signature { name: "complain" input_arg { name: "c" type: DT_BOOL } }
                   node_def { name: "check" op: "Assert" input: "c" }
                   control_ret { key: "check" value: "check" } } })";
  EXPECT_EQ(fetch_y(guarded, Tensor::scalar(true)), Tensor::scalar(true));
  EXPECT_ERROR(fetch_y(guarded, Tensor::scalar(false)),
               R"(node "guard" (If): node "check" (Assert): assertion failed)");
}

TEST(Assert, ThatItsFunctionDoesNotListRunsOnlyWhereTensorFlowRunsIt) {
  const auto called_as = [](const std::string& call) {
    return fetch_y(R"(node { name: "y" )" + call + R"(
        attr { key: "Tout" value { list { type: DT_BOOL } } }
        attr { key: "f" value { func { name: "f" } } }
        attr { key: "then_branch" value { func { name: "f" } } }
        attr { key: "else_branch" value { func { name: "f" } } } }
        library { function {
          signature { name: "f" input_arg { name: "c" type: DT_BOOL }
                      output_arg { name: "r" type: DT_BOOL } }
          node_def { name: "check" op: "Assert" input: "c" }
          ret { key: "r" value: "c" } } })",
                   Tensor::scalar(false));
  };
  EXPECT_ERROR(called_as(R"(op: "f" input: "x")"), "assertion failed");
  EXPECT_ERROR(called_as(R"(op: "If" input: ["x", "x"])"), "assertion failed");
  EXPECT_EQ(called_as(R"(op: "StatefulPartitionedCall" input: "x")"), Tensor::scalar(false));
}

TEST(TensorList, NestsOnlySoDeep) {
  const auto nested = [](int depth) {
    std::string nodes = R"(node { name: "list0" op: "EmptyTensorList" input: ["x", "x"]
                                  attr { key: "element_dtype" value { type: DT_VARIANT } } })";
    for (int i = 1; i <= depth; ++i) {
      nodes += fmt::format(
          R"(node {{ name: "list{}" op: "TensorListPushBack" input: ["list0", "list{}"] }})", i,
          i - 1);
    }
    nodes += fmt::format(R"(node {{ name: "y" op: "TensorListLength" input: "list{}" }})", depth);
    return fetch_y(nodes, Tensor::scalar(-1));
  };
  EXPECT_EQ(nested(kMaxNesting), Tensor::scalar(1));
  EXPECT_ERROR(nested(kMaxNesting + 1), "lists nest more than 100 deep");
}

TEST(Binding, KeepsQuantizedTensorsInsideTheGraph) {
  EXPECT_ERROR(fetch_y(R"(node { name: "y" op: "Bitcast" input: "x"
                                 attr { key: "type" value { type: DT_QUINT8 } } })",
                       Tensor::scalar<std::uint8_t>(1)),
               "unsupported: fetching a tensor of quint8");
}

std::string leaky_relu_with(const std::string& attribute) {
  return R"(node { name: "y" op: "LeakyRelu" input: "x" attr {)" + attribute + "} }";
}

TEST(Binding, TakesDefaultsAndIgnoresUnknownAttributes) {
  EXPECT_EQ(fetch_y(leaky_relu_with(R"(key: "novel" value { i: 1 })"), Tensor::scalar(-1.0F)),
            Tensor::scalar(-0.2F));
}

TEST(Binding, TellsABadNodeFromAnUnsupportedOne) {
  const Tensor x(DType::kFloat32, {1, 1, 1, 1});
  EXPECT_ERROR(fetch_y(leaky_relu_with(R"(key: "alpha" value { s: "0.1" })"), x),
               R"(bad input: node "y" (LeakyRelu): attribute "alpha" should be of type float)");
  EXPECT_ERROR(fetch_y(leaky_relu_with(R"(key: "T" value { type: DT_DOUBLE })"), x),
               "its inputs are (float32), but should be (float64)");
  EXPECT_ERROR(fetch_y(R"(node { name: "y" op: "Sub" input: "x" })", x),
               "it has 1 inputs, but takes 2");
  EXPECT_ERROR(fetch_y(R"(node { name: "y" op: "Erf" input: "x" })", Tensor::scalar(1)),
               R"(unsupported: node "y" (Erf): T = int32 is not implemented)");
  EXPECT_ERROR(fetch_y(R"(node { name: "y" op: "BiasAdd" input: ["x", "x"]
                                 attr { key: "data_format" value { s: "HWNC" } } })",
                       x),
               R"(unsupported: node "y" (BiasAdd): data_format = "HWNC")");
}

// No zip can show this, since TensorFlow's own kernel returns zeros.
TEST(Round, LeavesIntegersAlone) {
  for (const DType dtype : kIndexTypes.list()) {
    const Tensor x = from_vector<std::int64_t>(dtype, {3}, {-2147483647, 0, 2147483647});
    EXPECT_EQ(fetch_y(R"(node { name: "y" op: "Round" input: "x" })", x), x);
  }
}

TEST(LibraryPruner, SuggestsFreezingAGraphWithVariables) {
  EXPECT_ERROR(fetch_y(R"(node { name: "y" op: "VariableV2" })", Tensor()), "freeze the graph");
}

TEST(LibraryPruner, RefusesARecursiveFunction) {
  EXPECT_ERROR(fetch_y(R"(
      node { name: "y" op: "f" input: "x" }
      library { function {
        signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT } }
        node_def { name: "again" op: "f" input: "a" }
        ret { key: "b" value: "again:b:0" } } })",
                       Tensor()),
               R"(function "f" calls itself)");
}

/// "y" calls a chain of `depth` functions, after other nodes have called each link, last first.
Interpreter chain_of_calls(int depth) {
  Graph graph{{{"x", "Placeholder"}}};
  std::string callee = "Identity";
  for (int i = 1; i <= depth; ++i) {
    const std::string name = "f" + std::to_string(i);
    graph.functions[name] = {{{"a", DType::kFloat32}},
                             {{"b", DType::kFloat32}},
                             {{"inner", callee, {{"a"}}}},
                             {{"inner"}}};
    graph.nodes.push_back({i == depth ? "y" : name, name, {{graph.nodes.back().name}}});
    callee = name;
  }
  return {graph, std::vector<Feed>{{{"x"}, DType::kFloat32}}, std::vector<TensorName>{{"y"}}};
}

TEST(LibraryPruner, LimitsTheDepthOfCallsInWhateverOrderItMeetsThem) {
  const Tensor x = Tensor::scalar(1.0F);
  EXPECT_EQ(chain_of_calls(kMaxNesting).run(std::span(&x, 1))[0], x);
  EXPECT_ERROR(chain_of_calls(kMaxNesting + 1), "calls nest more than 100 deep");
}

TEST(LibraryPruner, ListsTheMissingOpsOfFunctionsToo) {
  EXPECT_ERROR(fetch_y(R"(
      node { name: "call" op: "f" input: "x" }
      node { name: "y" op: "Outer" input: "call" }
      library { function {
        signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT } }
        node_def { name: "n" op: "Inner" input: "a" }
        ret { key: "b" value: "n:y:0" } } })",
                       Tensor()),
               R"(not implemented: Inner (node "n"), Outer (node "y"))");
}

TEST(Interpreter, RefusesABackEdgeAsAControlInput) {
  EXPECT_ERROR(fetch_y(R"(
      node { name: "enter" op: "Enter" input: "x" attr { key: "frame_name" value { s: "loop" } } }
      node { name: "y" op: "Merge" input: ["enter", "^next"] }
      node { name: "next" op: "NextIteration" input: "y" })",
                       Tensor()),
               R"(bad input: node "y" (Merge) cannot have the back edge "next")");
}

TEST(Interpreter, RunsAChainThatIsLongerThanAnyStack) {
  constexpr int kLength = 100'000;
  Graph graph{{{"0", "Placeholder"}}};
  for (int i = 1; i <= kLength; ++i) {
    graph.nodes.push_back({std::to_string(i), "Identity", {{std::to_string(i - 1)}}});
  }
  const Tensor x = Tensor::scalar(1.0F);
  const Interpreter chain(graph, std::vector<Feed>{{{"0"}, x.dtype()}},
                          std::vector<TensorName>{{graph.nodes.back().name}});
  EXPECT_EQ(chain.run(std::span(&x, 1))[0], x);
}

TEST(Interpreter, RefusesToFetchFromABranchThatWasNotTaken) {
  EXPECT_ERROR(
      fetch_y(R"(node { name: "y" op: "Switch" input: ["x", "x"] })", Tensor::scalar(true)),
      "a branch that was not taken");
}

}  // namespace
}  // namespace assay::reference
