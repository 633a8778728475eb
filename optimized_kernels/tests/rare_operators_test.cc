#include "graph/convert.h"
#include "optimized_kernels/tests/kernel_tester.h"
#include "optimized_kernels/tests/test_graph.h"

namespace assay::optimized {
namespace {

class RareOperators : public testing::Test, protected TestGraph {
 protected:
  std::string complex_input(const Shape& shape) {
    return op("Complex", {input(shape), input(shape)});
  }
  void expect_complex_agreement(const std::string& z) {
    expect_agreement({op("Real", {z}), op("Imag", {z})}, 0, {.threads = 2});
  }
};

TEST_F(RareOperators, FunctionsOfElementsTakeSpecialValues) {
  const auto count = std::ssize(special_floats());
  const std::string x = feed(Tensor::of<float>({count}, special_floats()));
  const std::string y = feed(Tensor::of<float>({count, 1}, special_floats()));
  for (const char* name :
       {"Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh",
        "Expm1", "Log1p", "Rint", "Round", "Sign", "IsFinite", "IsInf", "IsNan"}) {
    expect_agreement({op(name, {x}), op(name, {input({50})})});
  }
  for (const char* name : {"Atan2", "DivNoNan", "MulNoNan", "FloorDiv", "FloorMod", "Mod",
                           "TruncateDiv", "TruncateMod"}) {
    expect_agreement({op(name, {x, y}), op(name, {input({7, 1}), input({9})})});
  }
  const std::string z = op("Complex", {x, y});
  expect_agreement({op("ComplexAbs", {z}), op("Angle", {op("Conj", {z})})});
  const std::string a = op("IsNan", {x}), b = op("LogicalNot", {op("IsInf", {y})});
  expect_agreement({op("LogicalAnd", {a, b}), op("LogicalOr", {a, b})});
}

TEST_F(RareOperators, FourierTransformsOfAnyLength) {
  for (const std::int64_t n : {1, 2, 7, 12, 45, 64}) {
    expect_complex_agreement(op("FFT", {complex_input({11, n})}));
    expect_complex_agreement(op("IFFT", {complex_input({n})}));
    expect_complex_agreement(op("RFFT", {input({9, n + 2}), integers({n})}));
    expect_agreement({op("IRFFT", {complex_input({3, n / 2 + 2}), integers({n})})});
  }
}

TEST_F(RareOperators, FourierTransformsOfSeveralAxes) {
  expect_complex_agreement(op("FFT3D", {complex_input({2, 3, 4, 5})}));
  expect_complex_agreement(op("IFFT2D", {complex_input({6, 4})}));
  expect_complex_agreement(op("RFFT2D", {input({3, 1, 16}), integers({1, 16})}));
  expect_complex_agreement(op("RFFT2D", {input({2, 5, 9}), integers({4, 6})}));
  expect_agreement({op("IRFFT3D", {complex_input({3, 5, 4}), integers({3, 4, 6})})});
}

TEST_F(RareOperators, MirrorPadFillsCorners) {
  for (const std::string mode : {"REFLECT", "SYMMETRIC"}) {
    const Tensor amounts = Tensor::of<int>({4, 2}, {0, 1, 2, 3, 4, 0, 1, 2});
    expect_agreement({op("MirrorPad", {input({2, 4, 5, 3}), constant(amounts)}, {{"mode", mode}})});
  }
}

TEST_F(RareOperators, FoldsAndScans) {
  const std::string x = input({3, 4, 5});
  const std::string flags = op("Greater", {x, constant(Tensor::scalar(-0.5F))});
  const std::string counts = op("Cast", {flags}, {{"DstT", DType::kInt32}});
  for (const Shape& axes : {Shape{}, {1}, {0, 2}, {0, 1, 2}}) {
    expect_agreement({op("Prod", {x, integers(axes)}), op("All", {flags, integers(axes)}),
                      op("Any", {flags, integers(axes)}), op("Sum", {counts, integers(axes)})});
  }
  for (int variant = 0; variant < 12; ++variant) {
    const Attributes how = {{"reverse", variant % 2 == 1}, {"exclusive", variant % 4 > 1}};
    const std::string axis = integer(variant / 4);
    expect_agreement({op("Cumsum", {x, axis}, how), op("Cumprod", {x, axis}, how),
                      op("Cumsum", {counts, axis}, how)});
  }
}

TEST_F(RareOperators, AProductComesBackFromBeyondTheLargestFloat) {
  const std::string x = feed(Tensor::of<float>({3}, {1e30F, 1e30F, 1e-30F}));
  expect_agreement({op("Prod", {x, integer(0)}), op("Cumprod", {x, integer(0)})});
}

TEST_F(RareOperators, RandomUniformFollowsTheReferencesStream) {
  for (const std::int64_t seed : {0, 5}) {
    expect_agreement(
        {op("RandomUniform", {integers({3, 7})}, {{"dtype", DType::kFloat32}, {"seed2", seed}})});
  }
}

TEST_F(RareOperators, OneHotIgnoresIndicesOutOfRange) {
  const std::string indices = feed(Tensor::of<int>({2, 2}, {0, -1, 3, 2}));
  for (const std::int64_t axis : {-1, 0, 1}) {
    expect_agreement({op("OneHot", {indices, integer(3), input({}), input({})}, {{"axis", axis}})});
  }
}

TEST_F(RareOperators, TopKPutsNanFirstAndKeepsTheOrderOfEquals) {
  const std::string x = feed(Tensor::of<float>({2, 5}, {1, 3, 3, -2, 3, 0, kNan, 7, kNan, 1}));
  const std::string top = op("TopKV2", {x, integer(4)});
  expect_agreement({top, top + ":1"});
}

TEST_F(RareOperators, CropAndResizeExtrapolatesAndChecksItsBoxes) {
  const std::string boxes = feed(Tensor::of<float>({2, 4}, {0, 0, 1, 1, 0.9F, -0.2F, 0.1F, 0.7F}));
  const std::string sources = feed(Tensor::of<int>({2}, {1, 0}));
  const std::string crops =
      op("CropAndResize", {input({2, 6, 7, 3}), boxes, sources, integers({4, 5})},
         {{"extrapolation_value", 9.0F}});
  expect_agreement({crops});
  Runtime planned = runtime({crops});
  inputs[1] = Tensor::of<int>({2}, {1, 2});
  EXPECT_THAT(error_of(planned, inputs), testing::HasSubstr("a box is in image 2"));
}

TEST_F(RareOperators, MaxPoolOfTwoByTwoOnAnyChannels) {
  for (const std::int64_t channels : {1, 8, 21}) {
    for (const std::int64_t stride : {1, 2, 3}) {
      expect_agreement({op("MaxPool", {input({2, 5, 7, channels})},
                           {{"ksize", Integers{1, 2, 2, 1}},
                            {"strides", Integers{1, stride, stride, 1}},
                            {"padding", std::string("VALID")}})});
    }
  }
}

}  // namespace
}  // namespace assay::optimized
