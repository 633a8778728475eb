#include "graph/tensor.h"

#include <bit>
#include <cmath>

#include "graph/float_format.h"
#include "graph/tests/matchers.h"

namespace assay {
namespace {

TEST(Shape, KeepsItsAxesPastTheInlineRank) {
  Shape shape;
  for (int axis = 0; axis < 12; ++axis) shape.push_back(axis % 3 + 1);
  EXPECT_EQ(to_string(shape), "[1,2,3,1,2,3,1,2,3,1,2,3]");
  EXPECT_EQ(shape.element_count(), 1296);
  EXPECT_EQ(shape.offset_of(shape.index_at(1000)), 1000);
  EXPECT_EQ(shape.without(0).last(3), (Shape{1, 2, 3}));
}

TEST(Shape, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(broadcast({2, 1, 3}, {4, 1}), (Shape{2, 4, 3}));
  EXPECT_EQ(broadcast({}, {0}), Shape{0});
  EXPECT_EQ(broadcast({1}, {0}), Shape{0});
  EXPECT_ERROR(broadcast({2}, {0}), "shapes [2] and [0] do not broadcast");
}

TEST(Tensor, MayBeAScalarOrEmpty) {
  EXPECT_EQ(Tensor(DType::kBool, {}).size(), 1);
  EXPECT_EQ(Tensor(DType::kString, {3, 0}).size(), 0);
  EXPECT_EQ(Tensor(DType::kInt8, {0}).clone(), Tensor(DType::kInt8, {0}));
}

TEST(Tensor, RefusesAnImpossibleSizeBeforeAllocating) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 40;
  EXPECT_ERROR(Tensor(DType::kFloat32, {kHuge}), "above the size limit");
  EXPECT_ERROR(Tensor(DType::kFloat32, {0, kHuge, kHuge}), "too many elements");
  EXPECT_ERROR(Tensor(DType::kFloat32, {-1}), "negative size");
  EXPECT_ERROR(Tensor(DType::kVariant, {1}), "unsupported: tensors of variant");
}

TEST(Tensor, CopiesShareElementsAndClonesDoNot) {
  Tensor original = Tensor::of<std::int32_t>({2}, {1, 2});
  const Tensor shared = original.reshaped({1, 2});
  const Tensor cloned = original.clone();
  original.data<std::int32_t>()[0] = 7;
  EXPECT_EQ(shared.data<std::int32_t>()[0], 7);
  EXPECT_EQ(cloned.data<std::int32_t>()[0], 1);
  EXPECT_ERROR(original.data<float>(), "expected a tensor of float32, not int32");
  EXPECT_ERROR(original.copy_from(1, cloned, 0, 2), "cannot copy");
}

template <class Half>
void expect_every_value_survives_a_double() {
  for (int bits = 0; bits <= 0xffff; ++bits) {
    const auto value = static_cast<double>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    if (std::isnan(value)) {
      ASSERT_TRUE(std::isnan(static_cast<double>(Half(value))));
    } else {
      ASSERT_EQ(Half(value).bits, bits);
    }
  }
}

TEST(Float16, EveryValueSurvivesADouble) {
  expect_every_value_survives_a_double<Float16>();
  expect_every_value_survives_a_double<BFloat16>();
}

TEST(Float16, RoundsOnceToTheNearestEven) {
  EXPECT_EQ(Float16(1.0).bits, 0x3c00);
  EXPECT_EQ(Float16(1 + 0x1p-11).bits, 0x3c00);
  EXPECT_EQ(Float16(1 + 0x1p-11 + 0x1p-40).bits, 0x3c01);  // By way of float32 it would be a tie.
  EXPECT_EQ(Float16(0x1p-24).bits, 0x0001);
  EXPECT_EQ(Float16(0x1p-25).bits, 0x0000);
  EXPECT_EQ(Float16(65519.0).bits, 0x7bff);
  EXPECT_EQ(Float16(-65520.0).bits, 0xfc00);
  EXPECT_EQ(BFloat16(1 + 3 * 0x1p-8).bits, 0x3f82);
}

TEST(Convert, TruncatesAndSaturatesFloatsButWrapsIntegers) {
  EXPECT_EQ(convert(Tensor::of<double>({4}, {-1.9, 1e30, -1e30, NAN}), DType::kInt8),
            Tensor::of<std::int8_t>({4}, {-1, 127, -128, 0}));
  EXPECT_EQ(convert(Tensor::of<std::int32_t>({2}, {-1, 257}), DType::kUInt8),
            Tensor::of<std::uint8_t>({2}, {255, 1}));
}

TEST(Convert, KeepsLargeIntegersExact) {
  const std::int64_t odd = (std::int64_t{1} << 62) + 1;
  EXPECT_EQ(to_vector<std::uint64_t>(Tensor::scalar(odd))[0], odd);
  EXPECT_EQ(summarize(Tensor::scalar(odd)), "int64[] {4611686018427387905}");
}

}  // namespace
}  // namespace assay
