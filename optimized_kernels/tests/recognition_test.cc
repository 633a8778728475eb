#include <cmath>

#include "optimized_kernels/tests/rewrites_fixture.h"

namespace assay::optimized {
namespace {

using namespace std::string_literals;

TEST_F(Rewrites, RecognizeSwish) {
  const std::string x = input({3, 13});
  expect_steps({times(op("Sigmoid", {x}), x)}, {"Swish"});
  expect_steps({times(x, op("Sigmoid", {times(scalar(1.702f), x)}))}, {"Swish"});
  const std::string sums = product();
  expect_steps({times(sums, op("Sigmoid", {sums}))}, {"MatMul+Swish"});

  expect_no_step(times(input({3, 13}), op("Sigmoid", {x})), "Swish");
  expect_no_step(times(x, op("Sigmoid", {plus(x, scalar(1))})), "Swish");
}

TEST_F(Rewrites, RecognizeGelu) {
  const std::string x = op("Log", {op("Abs", {input({3, 13})})});
  const auto gelu = [&](const std::string& gate) { return times(times(scalar(0.5), x), gate); };
  const auto by_erf = [&](float root) {
    return gelu(plus(scalar(1), op("Erf", {op("RealDiv", {x, scalar(root)})})));
  };
  const auto by_erfc = [&](const std::string& z) {
    return gelu(op("Erfc", {times(z, scalar(0.70710677f))}));
  };
  const auto by_tanh = [&](float power) {
    const std::string inner = plus(x, times(scalar(0.044715f), op("Pow", {x, scalar(power)})));
    return gelu(plus(op("Tanh", {times(scalar(0.7978846f), inner)}), scalar(1)));
  };
  expect_steps({by_erf(1.4142135f)}, {"Chain+Abs+Log+Gelu"});
  expect_steps({by_erfc(op("Neg", {x}))}, {"Chain+Abs+Log+Gelu"});
  expect_steps({by_tanh(3)}, {"Chain+Abs+Log+CubicSwish"});

  expect_no_step(by_erf(1.414f), "Gelu");
  expect_no_step(by_erfc(x), "Gelu");
  expect_no_step(by_tanh(2), "Swish");
}

TEST_F(Rewrites, RecognizeHardSwishAndHardSigmoid) {
  const std::string x = feed(Tensor::of<float>({6}, {-4, -3, -1, 0.5, 3, 7}));
  const auto ramp = [&](float shift) { return op("Relu6", {plus(x, scalar(shift))}); };
  expect_steps({op("RealDiv", {ramp(3), scalar(6)})}, {"HardSigmoid"});
  expect_steps({times(x, op("RealDiv", {ramp(3), scalar(6)}))}, {"HardSwish"});
  expect_steps({times(times(x, ramp(3)), scalar(1.0f / 6))}, {"HardSwish"});

  expect_no_step(times(x, op("RealDiv", {ramp(2.99f), scalar(6)})), "Hard");
  expect_no_step(times(times(x, ramp(3)), scalar(0.1667f)), "Hard");
}

TEST_F(Rewrites, RecognizeLayerNorm) {
  const std::string x = input({5, 5});
  const auto mean = [&](const std::string& values, int axis) {
    return op("Mean", {values, integer(axis)}, {{"keep_dims", true}});
  };
  const auto by_moments = [&](int axis, const std::string& gain) {
    const std::string centre = mean(x, axis);
    const std::string variance = mean(op("SquaredDifference", {x, centre}), axis);
    const std::string scale = times(op("Rsqrt", {plus(variance, scalar(0.01f))}), gain);
    return plus(times(x, scale), op("Sub", {weights({5}), times(centre, scale)}));
  };
  const auto divided = [&](const std::string& numerator, const std::string& deviation) {
    const std::string variance = mean(op("Square", {deviation}), -1);
    return op("RealDiv", {numerator, op("Sqrt", {plus(scalar(0.01f), variance)})});
  };
  const std::string centred = op("Sub", {x, mean(x, 1)});
  expect_steps({by_moments(1, weights({5}))}, {"LayerNorm"});
  expect_steps({divided(x, x)}, {"LayerNorm"});
  expect_steps({plus(times(divided(centred, centred), weights({5})), weights({5}))},
               {"LayerNorm+Mul+AddV2"});

  expect_steps({times(divided(x, x), weights({5, 1}))}, {"LayerNorm", "Mul"});
  expect_no_step(by_moments(0, weights({5})), "LayerNorm");
  expect_no_step(by_moments(1, scalar(HUGE_VALF)), "LayerNorm");
  expect_no_step(by_moments(1, weights({5, 1})), "LayerNorm");
  expect_no_step(by_moments(1, weights({2, 1, 5})), "LayerNorm");
  expect_no_step(divided(x, centred), "LayerNorm");
}

TEST_F(Rewrites, BatchNormAsLayerNorm) {
  const auto normalize = [&](std::int64_t batch, float gain) {
    const std::string nothing = weights({0});
    return op("FusedBatchNormV3",
              {input({batch, 3, 9, 1}), op("Fill", {integers({3}), scalar(gain)}),
               op("Fill", {integers({3}), scalar(0)}), nothing, nothing},
              {{"data_format", "NCHW"s}});
  };
  expect_steps({normalize(1, 1)}, {"Reshape", "LayerNorm", "Reshape"});

  expect_no_step(normalize(2, 1), "LayerNorm");
  expect_no_step(normalize(1, 2), "LayerNorm");
}

TEST_F(Rewrites, FoldIntoSoftmax) {
  const std::string x = input({3, 37});
  expect_steps({op("Softmax", {op("RealDiv", {x, scalar(8)})})}, {"ScaledSoftmax"});

  expect_steps({op("Softmax", {times(x, scalar(-0.5))})}, {"Mul", "Softmax"});
  expect_steps({op("Softmax", {times(x, weights({37}))})}, {"Mul", "Softmax"});
}

}  // namespace
}  // namespace assay::optimized
