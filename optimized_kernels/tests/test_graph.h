#pragma once

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "optimized_kernels/runtime.h"

namespace assay::optimized {

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

/// A graph and its inputs. Each method that adds a node returns the node's name.
class TestGraph {
 public:
  /// Floats in [-1, 1].
  Tensor random(Shape shape);

  std::string feed(Tensor value);
  std::string input(Shape shape) { return feed(random(std::move(shape))); }
  std::string constant(Tensor value);
  std::string weights(Shape shape) { return constant(random(std::move(shape))); }
  std::string integer(int value) { return constant(Tensor::scalar(value)); }
  std::string integers(const Shape& values);
  /// An input that starts with ^ is a control input.
  std::string op(std::string op, const Names& operands, Attributes attributes = {});

  Runtime runtime(const Names& fetches, Options options = {}) const;
  /// The ops of the plan's steps. Those that the reference evaluates start with "reference ".
  Names steps(const Names& fetches, Options options = {}) const;

  /// Expects the runtime to give what the reference does, with that many nodes borrowed from it.
  void expect_agreement(const Names& fetches, std::int64_t fallback_nodes = 0,
                        Options options = {}) const;

  Graph graph;
  std::vector<TensorName> feeds;
  std::vector<Tensor> inputs;

 private:
  std::minstd_rand engine_;
};

/// The message of the Error that a run throws, or nothing.
std::string error_of(Runtime& runtime, std::span<const Tensor> inputs);

}  // namespace assay::optimized
