#include <gmock/gmock.h>

#include "formats/tflite/prune.h"
#include "graph/convert.h"
#include "harness/fuzz/tflite_draft.h"
#include "harness/minimize/reduce.h"
#include "harness/minimize/shrink.h"
#include "reference_kernels/quantized/builtin_calls.h"

namespace assay::harness::tflite_reduce {
namespace {

using backends::Outcome;
using ::testing::ElementsAre;
using Inputs = std::span<const reference::Value>;

/// Twelve fully connected layers, each subtracted from its input.
Case make_network(DType dtype) {
  Random random(3);
  fuzz::TfLiteDraft draft(random, dtype);
  int x = draft.input({40, 8});
  for (int layer = 0; layer < 12; ++layer) {
    const int weights = draft.weights({8, 8}, 0);
    const int y =
        draft.add("FULLY_CONNECTED", {x, weights, tflite::kAbsent}, {}, {.is_product = true});
    x = draft.add("SUB", {x, y}, {}, {draft.quantization(x)});
  }
  draft.fetch(x);
  return std::move(draft).finish({});
}

/// The operators of that kind, by the names of their outputs.
std::vector<std::string> layers_of(const Case& test, std::string_view op = "") {
  std::vector<std::string> names;
  for (const Node* node : working_nodes(test)) {
    if (op.empty() || node->op == op) names.push_back(node->name);
  }
  return names;
}

/// It rounds as Micro does, and reverses the output of each layer for which `is_wrong` holds.
JobRunner faulty_backend(std::function<bool(const Node&, Inputs)> is_wrong) {
  return [is_wrong = std::move(is_wrong)](const backends::Job& job) -> Outcome {
    reference::RunOptions options =
        reference_run_options({.exact = reference::ExactRuntime::kMicro});
    options.call_builtin = [&, call = options.call_builtin](const auto& builtin, auto inputs,
                                                            const auto& run, auto& state) {
      std::vector<reference::Value> outputs = call(builtin, inputs, run, state);
      if (!is_wrong(builtin.bound.node, inputs)) return outputs;
      const Tensor right = reference::as_tensor(outputs[0]);
      std::vector<double> values = to_vector<double>(right);
      std::ranges::reverse(values);
      outputs[0] = from_vector(right.dtype(), right.shape(), values);
      return outputs;
    };
    const reference::Interpreter interpreter(
        import_model(job.model), reference::make_feeds(job.feeds, job.inputs), job.fetches);
    return {.outputs = interpreter.run(job.inputs, options)};
  };
}

Reduction reduce_on(const Case& test, const JobRunner& backend) {
  const Subject subject = make_subject(backend, {}, {});
  const reports::Result failure = subject.trial(test);
  EXPECT_TRUE(is_reducible(failure.status));
  Reduction reduction = reduce(test, failure, subject, {});
  EXPECT_EQ(subject.trial(reduction.piece).status, failure.status);
  return reduction;
}

TEST(TfLiteReduce, CutsOutTheWrongOperatorWithOnlyItsTensors) {
  for (const DType dtype : {DType::kInt8, DType::kFloat32}) {
    const Case test = make_network(dtype);
    const std::string wrong = layers_of(test, "FULLY_CONNECTED")[7];
    const Reduction reduction = reduce_on(
        test, faulty_backend([&](const Node& node, Inputs) { return node.name == wrong; }));
    EXPECT_EQ(reduction.first_wrong_node, wrong);

    const tflite::Subgraph piece =
        tflite::parse_file(reduction.piece.job.model.bytes).subgraphs.at(0);
    EXPECT_EQ(piece.operators.size(), 1);
    EXPECT_EQ(piece.tensors.size(), 3);
    EXPECT_EQ(piece.inputs.size(), 1);
  }
}

TEST(TfLiteReduce, FindsEachFaultAndShrinksWhatTheFileStores) {
  const Case test = make_network(DType::kInt8);
  const std::vector<std::string> products = layers_of(test, "FULLY_CONNECTED");
  const std::string difference = layers_of(test, "SUB")[5];
  const Subject subject = make_subject(faulty_backend([&](const Node& node, Inputs) {
                                         return node.name == products[2] ||
                                                node.name == products[9] || node.name == difference;
                                       }),
                                       {}, {});
  std::vector<Reduction> faults;
  reduce_each(test, subject.trial(test), subject, {}, [&](Reduction fault) {
    faults.push_back(std::move(fault));
    return true;
  });
  ASSERT_EQ(faults.size(), 2);
  EXPECT_EQ(faults[0].first_wrong_node, products[2]);
  EXPECT_THAT(faults[0].wrong_alike, ElementsAre(products[9]));
  EXPECT_EQ(faults[1].first_wrong_node, difference);

  shrink_shapes(faults[0], subject, {});
  const Case& piece = faults[0].piece;
  const tflite::Subgraph stored = tflite::parse_file(piece.job.model.bytes).subgraphs.at(0);
  EXPECT_LE(piece.expected.at(0).size(), 4);
  EXPECT_EQ(stored.tensors[stored.inputs.at(0)].shape, piece.job.inputs.at(0).shape());
  EXPECT_EQ(stored.tensors[stored.outputs.at(0)].shape, piece.expected.at(0).shape());
  EXPECT_EQ(subject.trial(piece).status, reports::Status::kFail);
}

TEST(TfLiteReduce, FeedsTheBackendsOwnTensorWhereOnlyThatFails) {
  const Case test = make_network(DType::kInt8);
  const std::string wrong = layers_of(test, "FULLY_CONNECTED").back();
  Tensor own_input;
  faulty_backend([&](const Node& node, Inputs inputs) {
    if (node.name == wrong) own_input = reference::as_tensor(inputs[0]);
    return false;
  })(test.job);
  const std::vector<TensorName> edge = {test.graph.find(wrong)->inputs[0]};
  const reference::Interpreter up_to_edge(
      test.graph, reference::make_feeds(test.job.feeds, test.job.inputs), edge);
  ASSERT_NE(up_to_edge.run(test.job.inputs, reference_run_options({}))[0], own_input);

  const Reduction reduction =
      reduce_on(test, faulty_backend([&](const Node& node, Inputs inputs) {
                  return node.name == wrong && reference::as_tensor(inputs[0]) == own_input;
                }));
  EXPECT_THAT(layers_of(reduction.piece), ElementsAre(wrong));
  EXPECT_THAT(reduction.piece.job.inputs, ElementsAre(own_input));
}

TEST(TfLiteReduce, FindsThePairThatCrashes) {
  const Case test = make_network(DType::kInt8);
  const std::string first = layers_of(test, "FULLY_CONNECTED")[4];
  const std::string second = layers_of(test, "SUB")[4];
  const JobRunner honest = faulty_backend([](const Node&, Inputs) { return false; });
  const Reduction reduction = reduce_on(test, [&](const backends::Job& job) -> Outcome {
    const Graph graph = import_model(job.model);
    const auto computes = [&](const std::string& name) {
      return graph.find(name) != nullptr && !is_placeholder(*graph.find(name));
    };
    return computes(first) && computes(second) ? Outcome{.kind = Outcome::Kind::kCrashed}
                                               : honest(job);
  });
  EXPECT_THAT(layers_of(reduction.piece), ElementsAre(first, second));
}

TEST(TfLitePrune, RenumbersTheTensorsAndSubgraphsThatAreLeft) {
  tflite::File file{
      {{.name = "main", .tensors = {{"unused"}, {"x"}, {"y"}}, .inputs = {1}, .outputs = {2}},
       {.name = "unused"},
       {.name = "body"},
       {.name = "condition"}}};
  file.subgraphs[0].operators = {{.op = "WHILE",
                                  .options = {{"cond_subgraph_index", std::int64_t{3}},
                                              {"body_subgraph_index", std::int64_t{2}}},
                                  .inputs = {1},
                                  .outputs = {2}}};
  const tflite::File pruned = tflite::without_unused_parts(file);
  ASSERT_EQ(pruned.subgraphs.size(), 3);
  const tflite::Subgraph& main = pruned.subgraphs[0];
  const tflite::Operator& loop = main.operators.at(0);
  EXPECT_EQ(main.tensors.size(), 2);
  EXPECT_EQ(main.tensors.at(loop.inputs[0]).name, "x");
  EXPECT_EQ(main.tensors.at(main.outputs[0]).name, "y");
  EXPECT_EQ(pruned.subgraphs.at(loop.options.get<std::int64_t>("body_subgraph_index")).name,
            "body");
  EXPECT_EQ(pruned.subgraphs.at(loop.options.get<std::int64_t>("cond_subgraph_index")).name,
            "condition");
}

}  // namespace
}  // namespace assay::harness::tflite_reduce
