// Honest backends that need a declaration pass with it, and faulty ones still fail.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "graph/convert.h"
#include "harness/tests/judged_case.h"

namespace assay::harness::judged {
namespace {

using enum reports::Status;

Tensor uniform_noise(const Shape& shape, unsigned seed) {
  std::mt19937 bits(seed);
  Tensor noise(DType::kFloat32, shape);
  for (float& x : noise.data<float>()) x = static_cast<float>(bits() >> 8) * 0x1p-23F - 1;
  return noise;
}

Node valid_convolution() {
  return {"conv",
          "Conv2D",
          {{"0"}, {"1"}},
          {},
          {{"strides", std::vector<std::int64_t>{1, 1, 1, 1}}, {"padding", std::string("VALID")}}};
}

Case small_network() {
  return make_case(
      {valid_convolution(),
       {"biased", "BiasAdd", {{"conv"}, {"2"}}},
       {"y", "Softplus", {{"biased"}}}},
      {uniform_noise({2, 6, 6, 3}, 1), uniform_noise({3, 3, 3, 4}, 2), uniform_noise({4}, 3)});
}

/// A backend that computes each node accurately, but keeps every tensor as `storage`.
Tensor run_stored_as(DType storage, const Case& test, std::vector<Tensor> inputs) {
  const auto store = [&](const Tensor& x) { return convert(convert(x, storage), x.dtype()); };
  for (Tensor& input : inputs) input = store(input);
  const auto evaluate = [&](const reference::BoundNode& node, std::vector<reference::Value> values,
                            reference::RunState& run) {
    const auto outputs = reference::evaluate(node, std::move(values), run);
    return std::vector<reference::Value>{store(reference::as_tensor(outputs[0]))};
  };
  return Judge(test, {}).interpreter()->run(inputs, {.evaluate = evaluate})[0];
}

/// The case's inputs as a backend sees them that skips the filter's last tap.
std::vector<Tensor> without_last_tap(const Case& test) {
  std::vector<Tensor> inputs = test.job.inputs;
  inputs[1] = inputs[1].clone();
  const std::span<float> weights = inputs[1].data<float>();
  std::fill(weights.end() - std::ssize(weights) / 9, weights.end(), 0);
  return inputs;
}

TEST(Declaration, Fp16AdmitsHalfStorage) {
  const Case test = small_network();
  const Tensor actual = run_stored_as(DType::kFloat16, test, test.job.inputs);
  EXPECT_EQ(status(test, actual, {.fp16 = true}), kPass);
  EXPECT_EQ(status(test, actual), kFail);
  EXPECT_EQ(status(test, actual, {.winograd = true}), kFail);
}

TEST(Declaration, Bf16AdmitsBFloat16Storage) {
  const Case test = small_network();
  const Tensor actual = run_stored_as(DType::kBFloat16, test, test.job.inputs);
  EXPECT_EQ(status(test, actual, {.bf16 = true}), kPass);
  EXPECT_EQ(status(test, actual), kFail);
}

TEST(Declaration, EachFormatAllowsItsOwnEpsilon) {
  const Case test = make_case({{"y", "Identity", {{"0"}}}}, {floats({1 + 0x1p-8F})});
  EXPECT_EQ(status(test, floats({1}), {.bf16 = true}), kPass);
  EXPECT_EQ(status(test, floats({1}), {.fp16 = true}), kFail);
}

TEST(Declaration, OnlyFp16LeavesAnOverflowOfFloat16Unjudged) {
  const Case test = make_case({{"y", "Square", {{"0"}}}}, {floats({300})});
  EXPECT_EQ(status(test, floats({INFINITY}), {.fp16 = true}), kInconclusive);
  EXPECT_EQ(status(test, floats({INFINITY}), {.bf16 = true}), kFail);
}

TEST(Declaration, OfStorageExcusesNoDroppedTap) {
  const Case test = small_network();
  const std::vector<Tensor> faulty = without_last_tap(test);
  EXPECT_EQ(status(test, run_stored_as(DType::kFloat16, test, faulty), {.fp16 = true}), kFail);
  EXPECT_EQ(status(test, run_stored_as(DType::kBFloat16, test, faulty), {.bf16 = true}), kFail);
}

using Matrix = std::vector<std::vector<float>>;

/// t · x · tᵀ, in float32.
Matrix transform_tile(const Matrix& t, const Matrix& x) {
  const auto times_transposed = [](const Matrix& a, const Matrix& b) {
    Matrix product;
    for (const std::vector<float>& row : a) {
      product.emplace_back();
      for (const std::vector<float>& column : b) {
        product.back().push_back(std::inner_product(row.begin(), row.end(), column.begin(), 0.0F));
      }
    }
    return product;
  };
  return times_transposed(t, times_transposed(t, x));
}

/// Winograd's F(4×4, 3×3) at the points 0, ±1, ±2 and ∞, for 6×6 images and one output channel.
Tensor winograd_f43(const std::vector<Tensor>& inputs) {
  const Matrix of_image = {{4, 0, -5, 0, 1, 0},  {0, -4, -4, 1, 1, 0}, {0, 4, -4, -1, 1, 0},
                           {0, -2, -1, 2, 1, 0}, {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}};
  const Matrix of_filter = {{1 / 4.F, 0, 0},
                            {-1 / 6.F, -1 / 6.F, -1 / 6.F},
                            {-1 / 6.F, 1 / 6.F, -1 / 6.F},
                            {1 / 24.F, 1 / 12.F, 1 / 6.F},
                            {1 / 24.F, -1 / 12.F, 1 / 6.F},
                            {0, 0, 1}};
  const Matrix of_product = {
      {1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}};
  const std::int64_t images = inputs[0].shape()[0];
  const std::int64_t channels = inputs[0].shape()[3];
  const auto plane = [&](const Tensor& tensor, std::int64_t size, std::int64_t first) {
    Matrix tile(size);
    for (std::int64_t i = 0; i < size * size; ++i) {
      tile[i / size].push_back(tensor.data<float>()[first + i * channels]);
    }
    return tile;
  };

  std::vector<float> output;
  for (std::int64_t image = 0; image < images; ++image) {
    Matrix sum(6, std::vector<float>(6));
    for (std::int64_t c = 0; c < channels; ++c) {
      const Matrix x = transform_tile(of_image, plane(inputs[0], 6, image * 36 * channels + c));
      const Matrix w = transform_tile(of_filter, plane(inputs[1], 3, c));
      for (int i = 0; i < 36; ++i) sum[i / 6][i % 6] += x[i / 6][i % 6] * w[i / 6][i % 6];
    }
    for (const std::vector<float>& row : transform_tile(of_product, sum)) {
      output.insert(output.end(), row.begin(), row.end());
    }
  }
  return Tensor::of<float>({images, 4, 4, 1}, output);
}

Case winograd_tiles() {
  return make_case({valid_convolution()},
                   {uniform_noise({32, 6, 6, 2}, 4), uniform_noise({3, 3, 2, 1}, 5)});
}

TEST(Declaration, WinogradAdmitsF43) {
  const Case test = winograd_tiles();
  const Tensor actual = winograd_f43(test.job.inputs);
  EXPECT_EQ(status(test, actual, {.winograd = true}), kPass);
  EXPECT_EQ(status(test, actual), kFail);
}

TEST(Declaration, WinogradExcusesNoDroppedTap) {
  const Case test = winograd_tiles();
  EXPECT_EQ(status(test, winograd_f43(without_last_tap(test)), {.winograd = true}), kFail);
}

TEST(Declaration, WinogradAdmitsALonePixelAnywhereInItsTile) {
  Tensor images(DType::kFloat32, {36, 6, 6, 1});
  for (std::int64_t i = 0; i < 36; ++i) images.data<float>()[i * 37] = 1234.567F;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Case test = make_case({valid_convolution()}, {images, uniform_noise({3, 3, 1, 1}, seed)});
    EXPECT_EQ(status(test, winograd_f43(test.job.inputs), {.winograd = true}), kPass) << seed;
  }
}

TEST(Declaration, WinogradExcusesOnlyTheTilesOfAHugePixel) {
  Tensor image = uniform_noise({1, 3, 20, 1}, 6);
  image.data<float>()[0] = -1e9F;
  const Case test = make_case({valid_convolution()}, {image, uniform_noise({3, 3, 1, 1}, 7)});
  for (const auto& [column, expected] : {std::pair(3, kPass), {5, kFail}}) {
    Tensor actual = test.expected[0].clone();
    actual.data<float>()[column] += 0.01F;
    EXPECT_EQ(status(test, actual, {.winograd = true}), expected);
  }
}

TEST(Declaration, IsOneOfThreeWords) {
  using Words = std::vector<std::string>;
  EXPECT_EQ(parse_freedom(Words{"winograd", "fp16"}),
            (reference::Freedom{.fp16 = true, .winograd = true}));
  EXPECT_EQ(parse_freedom(Words{"bf16"}), reference::Freedom{.bf16 = true});
  EXPECT_THROW(parse_freedom(Words{"tf32"}), Error);
}

}  // namespace
}  // namespace assay::harness::judged
