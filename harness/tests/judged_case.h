#pragma once

#include <string>
#include <vector>

#include "harness/verdict/judge.h"

// Small cases for the tests of the verdict rule.
namespace assay::harness::judged {

/// `nodes` read the feeds "0", "1", ..., and the last is the one output. The stored output is the
/// reference's unless one is given.
inline Case make_case(std::vector<Node> nodes, std::vector<Tensor> inputs,
                      std::vector<Tensor> stored = {}) {
  Case test{.output_names = {nodes.back().name}, .expected = std::move(stored)};
  test.job.fetches = {{nodes.back().name}};
  for (const Tensor& input : inputs) {
    const std::string name = std::to_string(test.job.feeds.size());
    nodes.push_back({name, "Placeholder", {}, {}, {{"dtype", input.dtype()}}});
    test.job.feeds.push_back({name});
  }
  test.graph.nodes = std::move(nodes);
  test.job.inputs = std::move(inputs);
  if (test.expected.empty()) test.expected = Judge(test, {}).reference_outcome().outputs;
  return test;
}

inline reports::Result verdict(const Case& test, const Tensor& actual,
                               const reference::Freedom& freedom = {}) {
  return Judge(test, {}).judge({.outputs = {actual}}, freedom);
}

inline reports::Status status(const Case& test, const Tensor& actual,
                              const reference::Freedom& freedom = {}) {
  return verdict(test, actual, freedom).status;
}

inline Node constant(std::string name, const Tensor& value) {
  return {std::move(name), "Const", {}, {}, {{"dtype", value.dtype()}, {"value", value}}};
}

inline Tensor floats(const std::vector<float>& values) {
  return Tensor::of<float>({std::ssize(values)}, values);
}

/// (x − y) · 1, which a backend may distribute. So it is allowed 2ε(|x| + |y|).
inline Case scaled_difference(const Tensor& x, const Tensor& y) {
  return make_case({{"difference", "Sub", {{"0"}, {"1"}}}, {"y", "Mul", {{"difference"}, {"2"}}}},
                   {x, y, floats({1})});
}

}  // namespace assay::harness::judged
