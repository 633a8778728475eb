#include "harness/minimize/reduce.h"

#include <gmock/gmock.h>

#include "api/ops.h"
#include "formats/graphdef/graph_def.h"
#include "graph/convert.h"
#include "harness/minimize/graph_dissection.h"
#include "harness/minimize/shrink.h"
#include "harness/record/random.h"

namespace assay::harness {
namespace {

using backends::Outcome;
using ::testing::ElementsAre;

constexpr backends::Seconds kReduceTimeout{300};

struct InjectedFault {
  /// The nodes that must all be fused for the fault to show. The last one's result is wrong.
  std::vector<std::string> group;
  Outcome::Kind effect = Outcome::Kind::kRan;
};

/// As a runtime decides it: each inner result has one reader, the next node, and is not fetched.
bool would_fuse(const Graph& graph, const backends::Job& job, std::span<const std::string> group) {
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Node* node = graph.find(group[i]);
    if (node == nullptr || node->op == "Placeholder") return false;
    if (i + 1 == group.size()) break;
    const TensorName inner{group[i]};
    auto readers = std::count(job.fetches.begin(), job.fetches.end(), inner);
    for (const Node& reader : graph.nodes) {
      readers += std::count(reader.inputs.begin(), reader.inputs.end(), inner);
    }
    if (readers != 1) return false;
  }
  return true;
}

/// The reference with a fault. Like any backend, it sees only the job.
Outcome run_faulty_backend(const backends::Job& job, const InjectedFault& fault) {
  const Graph graph = parse_graph_def(job.model.bytes, Encoding::kBinary);
  const bool is_active = would_fuse(graph, job, fault.group);
  if (is_active && fault.effect != Outcome::Kind::kRan) return {.kind = fault.effect};
  const auto evaluate = [&](const reference::BoundNode& node, auto inputs, auto& state) {
    std::vector<reference::Value> outputs = reference::evaluate(node, std::move(inputs), state);
    if (is_active && node.node.name == fault.group.back()) {
      Tensor wrong = reference::as_tensor(outputs[0]).clone();
      for (float& value : wrong.data<float>()) value *= 1.05F;
      outputs[0] = wrong;
    }
    return outputs;
  };
  const reference::Interpreter interpreter(graph, reference::make_feeds(job.feeds, job.inputs),
                                           job.fetches);
  return {.outputs = interpreter.run(job.inputs, {.evaluate = evaluate})};
}

Reduction reduce_fault(const Case& test, const InjectedFault& fault) {
  const Trial trial = [&](const Case& piece) {
    return Judge(piece, {}).judge(run_faulty_backend(piece.job, fault));
  };
  const reports::Result failure = trial(test);
  EXPECT_TRUE(is_reducible(failure.status));
  Reduction reduction = reduce(test, failure, {.trial = trial}, {});
  EXPECT_EQ(trial(reduction.piece).status, failure.status);
  return reduction;
}

std::vector<std::string> names_in(const Reduction& reduction) {
  std::vector<std::string> names;
  for (const Node* node : working_nodes(reduction.piece)) names.push_back(node->name);
  return names;
}

struct DeepNetwork {
  Case test;
  /// The names of each layer's Conv2D, BiasAdd, Relu and residual AddV2.
  std::vector<std::vector<std::string>> layers;
};

DeepNetwork make_deep_network() {
  const Shape shape = {1, 3, 3, 4};
  Random random(1);
  api::GraphBuilder graph;
  api::Output x = graph.placeholder("x", DType::kFloat32, shape);
  DeepNetwork network;
  while (network.layers.size() < 50) {
    const api::Output filter =
        graph.constant(random.tensor(DType::kFloat32, {3, 3, 4, 4}, -0.03, 0.03));
    const api::Output bias = graph.constant(random.tensor(DType::kFloat32, {4}, 0, 0.2));
    const api::Output conv = conv2d(x, filter, {.padding = api::Padding::kSame});
    const api::Output biased = bias_add(conv, bias);
    const api::Output active = relu(biased);
    x = x + active;
    network.layers.push_back(
        {conv.name().node, biased.name().node, active.name().node, x.name().node});
  }
  network.test = make_reference_case(graph.graph(),
                                     {.feeds = {{"x"}},
                                      .inputs = {random.tensor(DType::kFloat32, shape, -1, 1)},
                                      .fetches = {x.name()}},
                                     kReduceTimeout);
  return network;
}

TEST(Reduce, FindsFaultsAtTwentySeededPlacesInFiftyLayers) {
  const DeepNetwork network = make_deep_network();
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const std::vector<std::string> layer = random.pick(network.layers);
    InjectedFault fault{{random.pick(layer)}};
    if (seed % 2 == 1) fault.group.assign(layer.begin(), layer.begin() + random.between(2, 4));
    SCOPED_TRACE(::testing::PrintToString(fault.group));

    const Reduction reduction = reduce_fault(network.test, fault);
    EXPECT_EQ(names_in(reduction), fault.group);
    EXPECT_EQ(reduction.first_wrong_node, fault.group.back());
  }
}

TEST(Reduce, FindsTheNodesThatCrashOrAreRefused) {
  const DeepNetwork network = make_deep_network();
  const std::vector<std::string>& layer = network.layers[31];
  using enum Outcome::Kind;
  for (const Outcome::Kind effect : {kCrashed, kFailed, kTimedOut, kUnsupported}) {
    EXPECT_THAT(names_in(reduce_fault(network.test, {{layer[0], layer[1]}, effect})),
                ElementsAre(layer[0], layer[1]));
  }
}

TEST(Shrink, KeepsOnlyTheSizesThatTheFaultNeeds) {
  const Shape shape = {2, 20, 50, 24};
  Random random(1);
  api::GraphBuilder graph;
  const api::Output filter = graph.constant(random.tensor(DType::kFloat32, {3, 3, 24, 24}, -1, 1));
  const api::Output y = conv2d(graph.placeholder("x", DType::kFloat32, shape), filter,
                               {.padding = api::Padding::kSame});
  const Case test = make_reference_case(graph.graph(),
                                        {.feeds = {{"x"}},
                                         .inputs = {random.tensor(DType::kFloat32, shape, -1, 1)},
                                         .fetches = {y.name()}},
                                        kReduceTimeout);
  const auto wrong_past_32_columns = [&](const backends::Job& job) {
    return run_faulty_backend(job, {{job.inputs[0].shape()[2] > 32 ? y.name().node : "none"}});
  };
  const Subject subject = make_subject(wrong_past_32_columns, {}, {});
  Reduction reduction = reduce(test, subject.trial(test), subject, {});
  shrink_shapes(reduction, subject, {});
  EXPECT_EQ(reduction.piece.job.inputs[0].shape(), Shape({1, 1, 33, 1}));
  EXPECT_EQ(reduction.actual.at(0).shape(), Shape({1, 1, 33, 1}));
  EXPECT_EQ(subject.trial(reduction.piece).status, reports::Status::kFail);
}

TEST(Reduce, KeepsALoopWhole) {
  // y = -(double |x| until it reaches 100)
  const auto constant = [](const char* name, float value) {
    return Node{name,
                "Const",
                {},
                {"merge"},
                {{"dtype", DType::kFloat32}, {"value", Tensor::scalar(value)}}};
  };
  const Graph graph{{
      {"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}},
      {"before", "Abs", {{"x"}}},
      {"enter", "Enter", {{"before"}}, {}, {{"frame_name", "loop"}}},
      {"merge", "Merge", {{"enter"}, {"next"}}},
      constant("limit", 100),
      {"less", "Less", {{"merge"}, {"limit"}}},
      {"cond", "LoopCond", {{"less"}}},
      {"switch", "Switch", {{"merge"}, {"cond"}}},
      {"double", "AddV2", {{"switch", 1}, {"switch", 1}}},
      {"next", "NextIteration", {{"double"}}},
      {"exit", "Exit", {{"switch"}}},
      {"y", "Neg", {{"exit"}}},
  }};
  const Case test = make_reference_case(
      graph, {.feeds = {{"x"}}, .inputs = {Tensor::scalar(-3.0F)}, .fetches = {{"y"}}},
      kReduceTimeout);

  const Reduction inside = reduce_fault(test, {{"double"}});
  EXPECT_THAT(names_in(inside),
              ::testing::UnorderedElementsAre("enter", "merge", "less", "cond", "switch", "double",
                                              "next", "exit"));
  EXPECT_THAT(inside.piece.job.inputs, ElementsAre(Tensor::scalar(3.0F)));

  const Reduction after = reduce_fault(test, {{"y"}});
  EXPECT_THAT(names_in(after), ElementsAre("y"));
  EXPECT_THAT(after.piece.job.inputs, ElementsAre(Tensor::scalar(192.0F)));
}

TEST(Reduce, KeepsAFunctionThatIsCalledByItsName) {
  Graph graph{{{"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}},
               {"call", "negate", {{"x"}}},
               {"y", "Square", {{"call"}}}}};
  graph.functions["negate"] = {.inputs = {{"a", DType::kFloat32}},
                               .outputs = {{"b", DType::kFloat32}},
                               .nodes = {{"neg", "Neg", {{"a"}}}, {"unread", "NoSuchOp"}},
                               .results = {{"neg", 0, "y"}}};
  const Case test = make_reference_case(
      graph, {.feeds = {{"x"}}, .inputs = {Tensor::scalar(3.0F)}, .fetches = {{"y"}}},
      kReduceTimeout);
  EXPECT_THAT(names_in(reduce_fault(test, {{"call"}, Outcome::Kind::kCrashed})),
              ElementsAre("call"));
}

TEST(GraphDissection, KeepsALongChainOfCallsThatNeverRun) {
  constexpr int kFunctions = 100'000;
  Case test{
      .graph = {{{"x", "Placeholder", {}, {}, {{"dtype", DType::kFloat32}}}, {"y", "f0", {{"x"}}}}},
      .job = {.feeds = {{"x"}}, .inputs = {Tensor::scalar(3.0F)}, .fetches = {{"y"}}}};
  test.graph.functions["f0"] = {
      .inputs = {{"a", DType::kFloat32}}, .outputs = {{"b", DType::kFloat32}}, .results = {{"a"}}};
  for (int i = 0; i < kFunctions; ++i) {
    test.graph.functions["f" + std::to_string(i)].nodes = {{"unread", "f" + std::to_string(i + 1)}};
  }
  const GraphDissection dissection(test, kReduceTimeout);
  EXPECT_EQ(dissection.cut(dissection.choices()).value().graph.functions.size(), kFunctions);
}

TEST(Reduce, FindsTheNodeThatShouldHaveBeenRejected) {
  api::GraphBuilder graph;
  const api::Output x = graph.placeholder("x", DType::kInt32);
  const api::Output y = -(1 / (x - 3) + 1);
  const Case test = make_reference_case(
      graph.graph(), {.feeds = {{"x"}}, .inputs = {Tensor::scalar(3)}, .fetches = {y.name()}},
      kReduceTimeout, true);
  const Trial never_rejects = [](const Case& piece) {
    return Judge(piece, {}).judge({.outputs = piece.expected});
  };
  const Reduction reduction = reduce(test, never_rejects(test), {.trial = never_rejects}, {});
  EXPECT_THAT(names_in(reduction), ElementsAre("Div"));
  EXPECT_TRUE(reduction.piece.expect_error);
}

}  // namespace
}  // namespace assay::harness
