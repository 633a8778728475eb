#include <functional>

#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

/// Adds one iteration to a graph: from the counter and the variables to the next variables.
using Iteration = std::function<Names(TestGraph&, const std::string&, const Names&)>;

const Attributes kOfFloats = {{"element_dtype", DType::kFloat32}};

/// Loops in the form of TensorFlow 2, with lists, or of TensorFlow 1, with arrays.
class Loops : public testing::TestWithParam<bool>, protected TestGraph {
 protected:
  static bool has_frames() { return GetParam(); }

  /// Iterates `count` times, and returns the last variables.
  Names loop(const std::string& count, Names variables, std::vector<DType> dtypes,
             const Iteration& iteration) {
    variables.insert(variables.begin(), {integer(0), count});
    dtypes.insert(dtypes.begin(), 2, DType::kInt32);
    const auto step = [&](TestGraph& g, const Names& old) {
      Names next = iteration(g, old[0], {old.begin() + 2, old.end()});
      const std::string one = g.integer(1);
      next.insert(next.begin(), {g.op("AddV2", {old[0], one}), old[1]});
      return next;
    };
    const Names last =
        has_frames() ? add_frame(variables, step) : add_while(variables, dtypes, step);
    return {last.begin() + 2, last.end()};
  }

  /// y[t] = h = tanh(x[t] W + h U), for `count` of the rows of x.
  std::string recurrence(const std::string& count, std::int64_t length) {
    const std::string x = input({length, 2, 3});
    const Names state = {input({2, 5}), weights({3, 5}), weights({5, 5})};
    const auto cell = [](TestGraph& g, const std::string& row, const Names& v) {
      return g.op("Tanh",
                  {g.op("AddV2", {g.op("MatMul", {row, v[1]}), g.op("MatMul", {v[0], v[2]})})});
    };
    const std::string size = integer(static_cast<int>(length));
    const DType real = DType::kFloat32;
    if (!has_frames()) {
      const Names last =
          loop(count,
               {state[0], state[1], state[2], op("TensorListFromTensor", {x, integer(-1)}),
                op("TensorListReserve", {integer(-1), size}, kOfFloats)},
               {real, real, real, DType::kVariant, DType::kVariant},
               [&](TestGraph& g, const std::string& t, const Names& v) -> Names {
                 const std::string h =
                     cell(g, g.op("TensorListGetItem", {v[3], t, g.integer(-1)}, kOfFloats), v);
                 return {h, v[1], v[2], v[3], g.op("TensorListSetItem", {v[4], t, h})};
               });
      return op("TensorListStack", {last[4], integer(-1)}, kOfFloats);
    }
    const Attributes of_reals = {{"dtype", real}};
    const std::string all = op("Range", {integer(0), size, integer(1)});
    const std::string xs = op("TensorArrayV3", {size}, of_reals);
    const std::string ys =
        op("TensorArrayV3", {size}, {{"dtype", real}, {"identical_element_shapes", true}});
    const std::string filled = op("TensorArrayScatterV3", {xs, all, x, xs + ":1"});
    const Names last =
        loop(count, {state[0], state[1], state[2], xs, filled, ys, ys + ":1"}, {},
             [&](TestGraph& g, const std::string& t, Names v) {
               v[0] = cell(g, g.op("TensorArrayReadV3", {v[3], t, v[4]}, of_reals), v);
               v[6] = g.op("TensorArrayWriteV3", {v[5], t, v[0], v[6]});
               return v;
             });
    return op("TensorArrayGatherV3", {ys, all, last[6]}, of_reals);
  }

  std::string error_of_run(const std::string& fetch) {
    Runtime failing = runtime({fetch});
    return error_of(failing, inputs);
  }

 private:
  using Body = std::function<Names(TestGraph&, const Names&)>;

  FunctionName add_function(const std::vector<DType>& dtypes, const std::vector<DType>& results,
                            const Body& body) {
    TestGraph inner;
    Function function;
    Names arguments;
    for (const DType dtype : dtypes) {
      arguments.push_back("argument" + std::to_string(arguments.size()));
      function.inputs.push_back({arguments.back(), dtype});
    }
    for (const std::string& result : body(inner, arguments)) {
      const std::size_t index = function.results.size();
      function.outputs.push_back({"result" + std::to_string(index), results[index]});
      function.results.push_back(TensorName::parse(result));
    }
    function.nodes = inner.graph.nodes;
    const std::string name = "function" + std::to_string(graph.functions.size());
    graph.functions[name] = std::move(function);
    return {name};
  }

  Names add_while(const Names& first, const std::vector<DType>& dtypes, const Body& step) {
    const auto goes_on = [](TestGraph& g, const Names& v) {
      return Names{g.op("Less", {v[0], v[1]})};
    };
    const std::string node = op("While", first,
                                {{"cond", add_function(dtypes, {DType::kBool}, goes_on)},
                                 {"body", add_function(dtypes, dtypes, step)}});
    Names last;
    while (last.size() < first.size()) last.push_back(node + ":" + std::to_string(last.size()));
    return last;
  }

  Names add_frame(const Names& first, const Body& step) {
    const Attributes frame = {{"frame_name", first[0]}};
    Names merges;
    std::vector<std::size_t> places;
    for (const std::string& variable : first) {
      merges.push_back(op("Merge", {op("Enter", {variable}, frame)}));
      places.push_back(graph.nodes.size() - 1);
    }
    const std::string goes_on = op("LoopCond", {op("Less", {merges[0], merges[1]})});
    Names old;
    Names last;
    for (const std::string& merge : merges) {
      const std::string branch = op("Switch", {merge, goes_on});
      last.push_back(op("Exit", {branch}));
      old.push_back(op("Identity", {branch + ":1"}));
    }
    const std::size_t start = graph.nodes.size();
    const Names next = step(*this, old);
    for (Node& node : std::span(graph.nodes).subspan(start)) {
      if (node.inputs.empty()) node.control_inputs = {old[0]};
    }
    for (std::size_t i = 0; i < next.size(); ++i) {
      const std::string back_edge = op("NextIteration", {next[i]});
      graph.nodes[places[i]].inputs.push_back({back_edge});
    }
    return last;
  }
};

TEST_P(Loops, ARecurrenceBorrowsNothing) {
  for (const int count : {1, 5, 6}) expect_agreement({recurrence(integer(count), 6)});
}

TEST_P(Loops, ALongSequenceIsLiftedInStretches) {
  const std::string y = recurrence(integer(300), 300);
  EXPECT_EQ(std::ranges::count(steps({y}), "MatMul"), 3);
  expect_agreement({y});
}

TEST_P(Loops, AFedCountIsPartOfThePlansKey) {
  const std::string y = recurrence(op("Abs", {feed(Tensor::scalar(-2))}), 4);
  Runtime planned = runtime({y});
  EXPECT_EQ(planned.run(inputs)[0].data<float>().back(), 0);
  inputs[0] = Tensor::scalar(4);
  EXPECT_NE(planned.run(inputs)[0].data<float>().back(), 0);
  expect_agreement({y});
}

TEST_P(Loops, ACountThatOnlyARunKnowsLeavesTheOtherLoopsPlanned) {
  const std::string planned = recurrence(integer(4), 4);
  const std::string count = op("Cast", {feed(Tensor::scalar(3.0F))}, {{"DstT", DType::kInt32}});
  const std::string borrowed = recurrence(count, 4);
  const Names ops = steps({planned, borrowed});
  EXPECT_THAT(ops, Contains("Pack"));
  EXPECT_THAT(ops, Contains(has_frames() ? "reference Exit" : "reference While"));
  Runtime mixed = runtime({planned, borrowed});
  mixed.run(inputs);
  expect_agreement({planned, borrowed}, mixed.fallback_nodes());
}

TEST_P(Loops, AnIndexOutOfRangeIsAnError) {
  EXPECT_THAT(error_of_run(recurrence(integer(5), 4)),
              HasSubstr("index 4 is out of range for 4 elements"));
}

TEST_P(Loops, AShapeMayChangeUntilAnOpRejectsIt) {
  const auto grown = [&](int count) {
    return loop(integer(count), {input({1}), input({2})}, {DType::kFloat32, DType::kFloat32},
                [](TestGraph& g, const std::string&, const Names& v) -> Names {
                  return {g.op("ConcatV2", {v[0], v[0], g.integer(0)}), g.op("Mul", {v[0], v[1]})};
                });
  };
  expect_agreement(grown(2));
  EXPECT_THAT(error_of_run(grown(3)[1]), HasSubstr("(Mul)"));
}

TEST_P(Loops, WhatNoIterationChangesRunsOnce) {
  const Names last = loop(integer(3), {input({4}), input({4})}, {DType::kFloat32, DType::kFloat32},
                          [](TestGraph& g, const std::string&, const Names& v) -> Names {
                            return {g.op("AddV2", {v[0], g.op("Softmax", {v[1]})}), v[1]};
                          });
  EXPECT_EQ(std::ranges::count(steps(last), "Softmax"), 1);
  expect_agreement(last);
}

TEST_P(Loops, RandomNumbersDifferBetweenIterations) {
  const Names last = loop(integer(3), {input({4})}, {DType::kFloat32},
                          [](TestGraph& g, const std::string&, const Names& v) -> Names {
                            const std::string noise = g.op("RandomUniform", {g.integers({4})},
                                                           {{"dtype", DType::kFloat32}});
                            return {g.op("AddV2", {v[0], noise})};
                          });
  Runtime borrowing = runtime(last);
  borrowing.run(inputs);
  expect_agreement(last, borrowing.fallback_nodes());
}

INSTANTIATE_TEST_SUITE_P(BothForms, Loops, testing::Bool());

TEST(Lists, AChangeLeavesEarlierStatesAlone) {
  TestGraph g;
  const std::string shape = g.integers({3});
  const auto set = [&](const std::string& list, int index) {
    return g.op("TensorListSetItem", {list, g.integer(index), g.input({3})});
  };
  const std::string empty = g.op("TensorListReserve", {shape, g.integer(2)}, kOfFloats);
  const std::string first = set(empty, 0);
  Names stacks;
  for (const std::string& list : {set(first, 1), set(first, 1), set(first, 0), first, empty}) {
    stacks.push_back(g.op("TensorListStack", {list, shape}, kOfFloats));
  }
  g.expect_agreement(stacks);
}

TEST(Lists, OneThatThePlanCannotFollowGoesToTheReferenceWhole) {
  TestGraph g;
  const std::string list = g.op("TensorListFromTensor", {g.input({3, 2}), g.integer(-1)});
  const std::string last = g.op("TensorListPopBack", {list, g.integer(-1)}, kOfFloats) + ":1";
  EXPECT_THAT(g.steps({last}), Each(Not("Unpack")));
  g.expect_agreement({last}, 2);
}

}  // namespace
}  // namespace assay::optimized
