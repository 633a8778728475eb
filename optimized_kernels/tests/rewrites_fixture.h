#pragma once

#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {

/// Each test shows that a rewrite fires, that it declines a near miss, and that the reference
/// agrees either way.
class Rewrites : public testing::Test, protected TestGraph {
 protected:
  /// A [4,4] product.
  std::string product() { return op("MatMul", {input({4, 3}), weights({3, 4})}); }

  /// Keeps the shape [1,4,4,4].
  std::string convolve(const std::string& x, const std::string& format,
                       const std::string& name = "Conv2D") {
    return op(name, {x, weights({3, 3, 4, name == "Conv2D" ? 4 : 1})},
              {{"strides", Integers{1, 1, 1, 1}},
               {"padding", std::string("SAME")},
               {"data_format", format}});
  }

  std::string scalar(float value) { return constant(Tensor::scalar(value)); }
  std::string times(const std::string& a, const std::string& b) { return op("Mul", {a, b}); }
  std::string plus(const std::string& a, const std::string& b) { return op("AddV2", {a, b}); }

  /// Expects that no step has `name` in its op.
  void expect_no_step(const std::string& fetch, const std::string& name) {
    EXPECT_THAT(steps({fetch}), testing::Each(testing::Not(testing::HasSubstr(name))));
    expect_agreement({fetch});
  }

  void expect_steps(const Names& fetches, const Names& expected, const Names& disabled = {}) {
    const Options options{.disabled_rewrites = disabled};
    EXPECT_EQ(steps(fetches, options), expected);
    const auto is_borrowed = [](const std::string& step) { return step.starts_with("reference"); };
    expect_agreement(fetches, std::count_if(expected.begin(), expected.end(), is_borrowed),
                     options);
  }
};

}  // namespace assay::optimized
