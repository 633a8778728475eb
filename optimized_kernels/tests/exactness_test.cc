// Where Winograd's errors would show, and where they would not.

#include "graph/convert.h"
#include "optimized_kernels/program/lower.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

class ExactSums : public Rewrites {
 protected:
  static constexpr std::int64_t kSide = 24;
  static constexpr std::int64_t kChannels = 16;

  std::string image() { return input({1, kSide, kSide, kChannels}); }

  std::string filtered(const std::string& x, const Tensor& filter) {
    return op("Conv2D", {x, constant(filter)},
              {{"strides", Integers{1, 1, 1, 1}}, {"padding", std::string("SAME")}});
  }
  /// Random weights, after `change`.
  Tensor filter(float (*change)(float), std::int64_t inputs = kChannels) {
    Tensor values = random({3, 3, inputs, kChannels});
    for (float& value : values.data<float>()) value = change(value);
    return values;
  }
  static float box(float) { return 1; }
  static float blur(float w) { return std::abs(w); }
  static float edges(float w) { return std::round(3 * w); }
  static float pruned(float w) { return std::abs(w) < 0.7 ? 0 : w; }
  static float trained(float w) { return w + 1e-4F; }

  std::string biased(const std::string& x) { return op("BiasAdd", {x, weights({kChannels})}); }
  std::string layer(const std::string& x, std::int64_t inputs = kChannels) {
    return op("Relu", {biased(filtered(x, filter(trained, inputs)))});
  }

  int count_winograd(const std::string& fetch) {
    const TensorName fetches[] = {{fetch}};
    Program program = lower(graph, feeds, fetches, inputs, reference::kDequantize).program;
    apply_rewrites(program, rewrites_except({}), {.isa = best_isa()});
    return static_cast<int>(std::ranges::count_if(program.steps, [](const Step& step) {
      return std::holds_alternative<WinogradAllowed>(step.detail);
    }));
  }

  Tensor direct_result(const std::string& y) {
    return runtime({y}, {.disabled_rewrites = {"winograd"}}).run(inputs)[0].clone();
  }
  bool runs_directly(const std::string& y) {
    return runtime({y}).run(inputs)[0] == direct_result(y);
  }
};

TEST_F(ExactSums, ADesignedFilterIsExactBeforeWhatIsAbruptAndWhenFetched) {
  const std::string x = image();
  for (const auto kind : {box, blur, edges}) {
    const std::string sums = filtered(x, filter(kind));
    const std::string shifted = plus(filtered(x, filter(kind)), scalar(-4));
    const std::string moved = op("Transpose", {op("Abs", {shifted}), integers({0, 2, 1, 3})});
    for (const std::string& y : {
             sums,
             op("Relu", {sums}),
             op("Sqrt", {sums}),
             op("Log", {plus(sums, scalar(1e-10F))}),
             op("RealDiv", {x, plus(sums, scalar(1e-8F))}),
             op("Greater", {shifted, scalar(0)}),
             op("Floor", {shifted}),
             op("Sign", {moved}),
             op("Rsqrt", {times(moved, x)}),
             op("Cast", {moved}, {{"DstT", DType::kInt32}}),
             op("Sqrt", {filtered(moved, filter(box))}),
         }) {
      EXPECT_EQ(count_winograd(y), 0) << y;
    }
    EXPECT_EQ(count_winograd(layer(op("Sign", {sums}))), 1);

    EXPECT_EQ(count_winograd(op("Tanh", {shifted})), 1);
    EXPECT_EQ(count_winograd(op("Softmax", {sums})), 1);
    EXPECT_EQ(count_winograd(op("Sqrt", {layer(sums)})), 2);
  }
}

TEST_F(ExactSums, TheRemainderCountsAsAbrupt) {
  const std::string sums = plus(filtered(image(), filter(box)), scalar(-4));
  const std::string flat = op("Reshape", {sums, integers({-1})});
  EXPECT_FALSE(runs_directly(flat));
  EXPECT_TRUE(runs_directly(op("Unique", {flat})));
}

TEST_F(ExactSums, ATrainedFilterKeepsTheZerosOfABlankWindow) {
  const std::string x = image();
  const std::string dense = filtered(x, filter(trained));
  Tensor with_zero = filter(trained);
  with_zero.data<float>()[5] = 0;
  const std::string sparse = filtered(x, with_zero);
  const auto blank = [&](std::int64_t row, std::int64_t column) {
    std::ranges::fill(
        inputs[0].data<float>().subspan((row * kSide + column) * kChannels, kChannels), 0);
  };
  EXPECT_FALSE(runs_directly(sparse));
  blank(kSide - 1, kSide - 1);
  EXPECT_TRUE(runs_directly(sparse));
  blank(kSide - 1, kSide - 2);
  blank(kSide - 2, kSide - 1);
  EXPECT_FALSE(runs_directly(dense));

  blank(kSide - 2, kSide - 2);
  EXPECT_THAT(to_vector<float>(runtime({dense}).run(inputs)[0]),
              testing::Contains(0.0F).Times(kChannels));
  EXPECT_TRUE(runs_directly(op("Sign", {dense})));
  EXPECT_FALSE(runs_directly(biased(dense)));
}

TEST_F(ExactSums, NetworksKeepTheTransform) {
  const std::string x = layer(image());
  const std::string residual = op("Relu", {plus(biased(filtered(layer(x), filter(trained))), x)});
  const std::string joined = op("ConcatV2", {layer(x), residual, integer(3)});
  const std::string last = layer(joined, 2 * kChannels);
  EXPECT_EQ(count_winograd(last), 5);
  EXPECT_EQ(count_winograd(op("Greater", {op("Sigmoid", {last}), scalar(0.5)})), 5);
  EXPECT_EQ(count_winograd(op("ArgMax", {op("Mean", {last, integers({1, 2})}), integer(1)})), 5);

  const std::string unbiased =
      filtered(op("Relu", {filtered(x, filter(trained))}), filter(trained));
  EXPECT_EQ(count_winograd(op("Rsqrt", {op("Square", {unbiased})})), 3);
  EXPECT_EQ(count_winograd(op("ArgMax", {biased(filtered(x, filter(pruned))), integer(3)})), 2);
}

}  // namespace
}  // namespace assay::optimized
