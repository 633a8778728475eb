#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/f32/epilogue.h"

namespace assay::optimized {

inline constexpr double kEpsilon = std::numeric_limits<float>::epsilon();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Random bytes against a page that faults: after their end, or before their start.
std::shared_ptr<std::byte> guarded_bytes(std::size_t size, bool guard_end);

/// Elements of random bits against such a page.
template <class T>
class GuardedArray {
 public:
  GuardedArray(std::int64_t size, bool guard_end)
      : bytes_(guarded_bytes(size * sizeof(T), guard_end)), size_(size) {}

  T* data() const { return reinterpret_cast<T*>(bytes_.get()); }
  T& operator[](std::int64_t i) const { return data()[i]; }
  std::int64_t size() const { return size_; }
  std::vector<T> copy() const { return {data(), data() + size_}; }

 private:
  std::shared_ptr<std::byte> bytes_;
  std::int64_t size_;
};

/// Random floats in [-1, 1].
class GuardedFloats : public GuardedArray<float> {
 public:
  GuardedFloats(std::int64_t size, bool guard_end);

  /// Puts NaN and both infinities at random places.
  void add_specials() const;
};

/// Both zeros, denormals, the ends of the range, infinities, NaN, and where functions saturate.
std::span<const float> special_floats();

/// NaN and infinities must match exactly, and other values to within `allowance`.
testing::AssertionResult is_close(float actual, double expected, double allowance);

/// The bits of `variant` choose the parts of the epilogue.
f32::Epilogue choose_epilogue(int variant, const GuardedFloats& bias,
                              const GuardedFloats& residual);

/// `epilogue`, in double precision.
double apply_epilogue(double sum, const f32::Epilogue& epilogue, std::int64_t column,
                      std::int64_t offset);

struct KernelVariant {
  Isa isa;
  bool guard_end;
};

/// Runs a test for each instruction set, with the guard pages on each side.
class Microkernel : public testing::TestWithParam<KernelVariant> {
 protected:
  /// A test's data must not depend on the tests before it, which differ from machine to machine.
  void SetUp() override;

  static Isa isa() { return GetParam().isa; }
  static GuardedFloats floats(std::int64_t size) { return {size, GetParam().guard_end}; }
  template <class T>
  static GuardedArray<T> guarded(std::int64_t size) {
    return {size, GetParam().guard_end};
  }
  /// Each remainder of a vector, and the sizes around a loop that is unrolled four times.
  static std::vector<std::int64_t> sizes();
};

}  // namespace assay::optimized
