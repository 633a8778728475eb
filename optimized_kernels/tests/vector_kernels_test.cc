#include <algorithm>
#include <cmath>

#include "optimized_kernels/microkernels/f32/elementwise.h"
#include "optimized_kernels/microkernels/f32/reduce.h"
#include "optimized_kernels/microkernels/transpose.h"
#include "optimized_kernels/tests/kernel_tester.h"

namespace assay::optimized::f32 {
namespace {

using std::int64_t;

constexpr float kAlpha = -0.25f;
constexpr float kBeta = 6;
constexpr double kSmallestStep = std::numeric_limits<float>::denorm_min();

/// A true value, and the error that it is allowed in units of ε|value|.
struct Truth {
  double value;
  double epsilons = 0;
  double slack = 0;  ///< A further, absolute error.
};

/// x * gate, for a gate in [0, 1] that is right to 2ε.
Truth gated_truth(double x, double gate) {
  return {x * gate, 1, std::isfinite(x) ? 2 * kEpsilon * std::abs(x) : 0};
}

Truth unary_truth(Unary function, double x) {
  switch (function) {
    case Unary::kAbs:
      return {std::abs(x)};
    case Unary::kCeil:
      return {std::ceil(x)};
    case Unary::kClamp:
      return {std::clamp<double>(x, kAlpha, kBeta)};
    case Unary::kCubicSwish:
      return gated_truth(x, 1 / (1 + std::exp(-x * (kAlpha + kBeta * x * x))));
    case Unary::kElu:
      return {x > 0 ? x : std::expm1(x), 4};
    case Unary::kErf:
      return {std::erf(x), 4};
    // The rounding of x² acts like a rounding of x.
    case Unary::kErfc:
      return {std::erfc(x), 5 + std::min(x * x, 100.0)};
    case Unary::kExp:
      return {std::exp(x), 2};
    case Unary::kFloor:
      return {std::floor(x)};
    case Unary::kGelu:
      return gated_truth(x, std::erfc(-x / std::sqrt(2.0)) / 2);
    case Unary::kHardSigmoid:
      return {std::clamp(x + 3, 0.0, 6.0) / 6, 2};
    case Unary::kHardSwish:
      return {x * std::clamp(x + 3, 0.0, 6.0) / 6, 2};
    case Unary::kLeakyRelu:
      return {x > 0 ? x : kAlpha * x, 1};
    case Unary::kLog:
      return {std::log(x), 4};
    case Unary::kNeg:
      return {-x};
    case Unary::kReciprocal:
      return {1 / x, 1};
    case Unary::kRsqrt:
      return {1 / std::sqrt(x), 2};
    case Unary::kSelu:
      return {1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x)), 4};
    case Unary::kSigmoid:
      return {1 / (1 + std::exp(-x)), 4};
    case Unary::kSoftplus:
      return {x > 100 ? x : std::log1p(std::exp(x)), 4};
    case Unary::kSoftsign:
      return {x / (1 + std::abs(x)), 2};
    case Unary::kSqrt:
      return {std::sqrt(x), 1};
    case Unary::kSquare:
      return {x * x, 1};
    case Unary::kSwish:
      return gated_truth(x, 1 / (1 + std::exp(-kAlpha * x)));
    case Unary::kTanh:
      return {std::tanh(x), 4};
    case Unary::kCount:
      break;
  }
  throw std::out_of_range("not a unary function");
}

Truth binary_truth(Binary function, double a, double b) {
  switch (function) {
    case Binary::kAdd:
      return {a + b, 1};
    case Binary::kDiv:
      return {a / b, 1};
    case Binary::kDivNoNan:
      return {b == 0 ? 0 : a / b, 1};
    case Binary::kMax:
      return {std::isnan(b) ? b : std::max(a, b)};
    case Binary::kMin:
      return {std::isnan(b) ? b : std::min(a, b)};
    case Binary::kMul:
      return {a * b, 1};
    case Binary::kPow:
      return {std::pow(a, b), 1};
    case Binary::kPrelu:
      return {std::max(a, 0.0) + std::min(a, 0.0) * b, 1};
    case Binary::kSquaredDifference:
      return {(a - b) * (a - b), 2};
    case Binary::kSub:
      return {a - b, 1};
    case Binary::kCount:
      break;
  }
  throw std::out_of_range("not a binary function");
}

testing::AssertionResult is_true(float actual, Truth truth) {
  return is_close(
      actual, truth.value,
      truth.epsilons * (kEpsilon * std::abs(truth.value) + kSmallestStep) + truth.slack);
}

void check_unary(Isa isa, const GuardedFloats& x, const GuardedFloats& y) {
  for (int key = 0; key < static_cast<int>(Unary::kCount); ++key) {
    const auto function = static_cast<Unary>(key);
    elementwise_kernels(isa).unary[function]({x.size(), x.data(), y.data(), kAlpha, kBeta});
    for (int64_t i = 0; i < x.size(); ++i) {
      EXPECT_TRUE(is_true(y[i], unary_truth(function, x[i]))) << "Unary " << key << " of " << x[i];
    }
  }
}

TEST_P(Microkernel, UnaryOnEachRemainder) {
  for (const int64_t size : sizes()) check_unary(isa(), floats(size), floats(size));
}

TEST_P(Microkernel, UnaryOnSpecialValues) {
  const GuardedFloats x = floats(std::ssize(special_floats()));
  std::copy(special_floats().begin(), special_floats().end(), x.data());
  check_unary(isa(), x, floats(x.size()));
}

TEST_P(Microkernel, UnaryAcrossScales) {
  const GuardedFloats x = floats(2000);
  for (int i = 0; i < x.size(); ++i) x[i] = std::ldexp(x[i], i % 12 - 4);
  check_unary(isa(), x, floats(x.size()));
}

void check_binary(Isa isa, const BinaryArgs& args) {
  for (int key = 0; key < static_cast<int>(Binary::kCount); ++key) {
    const auto function = static_cast<Binary>(key);
    elementwise_kernels(isa).binary[function](args);
    for (int64_t i = 0; i < args.rows * args.columns; ++i) {
      const auto at = [&](const BinaryOperand& x) {
        return x.data[i / args.columns * x.row_stride + (x.repeats ? 0 : i % args.columns)];
      };
      EXPECT_TRUE(is_true(args.y[i], binary_truth(function, at(args.a), at(args.b))))
          << "Binary " << key << " of " << at(args.a) << " and " << at(args.b);
    }
  }
}

TEST_P(Microkernel, BinaryOnEachRemainder) {
  for (const int64_t size : sizes()) {
    const GuardedFloats matrix = floats(2 * size + 1);
    const GuardedFloats row = floats(size);
    const GuardedFloats column = floats(2);
    const GuardedFloats y = floats(2 * size);
    const BinaryOperand strided{matrix.data(), size + 1, false};
    check_binary(isa(), {2, size, strided, {row.data(), 0, false}, y.data()});
    check_binary(isa(), {2, size, strided, {column.data(), 1, true}, y.data()});
    check_binary(isa(), {2, size, {column.data(), 1, true}, strided, y.data()});
  }
}

TEST_P(Microkernel, FillWhereOnEachRemainder) {
  for (const int64_t size : sizes()) {
    const GuardedArray<bool> mask = guarded<bool>(size);
    for (int64_t i = 0; i < size; ++i) mask[i] = i * i % 7 < 2;
    for (const bool wanted : {false, true}) {
      const GuardedFloats y = floats(size);
      std::vector<float> expected = y.copy();
      for (int64_t i = 0; i < size; ++i) expected[i] = mask[i] == wanted ? -kInfinity : y[i];
      elementwise_kernels(isa()).fill_where({size, mask.data(), wanted, -kInfinity, y.data()});
      EXPECT_EQ(y.copy(), expected);
    }
  }
}

TEST_P(Microkernel, BinaryOnPairsOfSpecialValues) {
  const float* values = special_floats().data();
  const int64_t size = std::ssize(special_floats());
  const GuardedFloats y = floats(size * size);
  check_binary(isa(), {size, size, {values, 1, true}, {values, 0, false}, y.data()});
}

double reduce_truth(Reduction reduction, const float* x, int64_t count, int64_t stride) {
  const Binary function = reduction == Reduction::kSum   ? Binary::kAdd
                          : reduction == Reduction::kMax ? Binary::kMax
                                                         : Binary::kMin;
  double total = x[0];
  for (int64_t i = 1; i < count; ++i) total = binary_truth(function, total, x[i * stride]).value;
  return total;
}

TEST_P(Microkernel, Reductions) {
  constexpr int64_t kRows = 6;
  for (const Reduction reduction : {Reduction::kMax, Reduction::kMin, Reduction::kSum}) {
    const double allowance = reduction == Reduction::kSum ? 16 * kEpsilon : 0;
    for (const int64_t columns : sizes()) {
      const int64_t stride = columns + 1;
      const GuardedFloats x = floats(kRows * stride - 1);
      const GuardedFloats per_row = floats(kRows);
      const GuardedFloats per_column = floats(columns);
      x.add_specials();
      reduction_kernels(isa()).reduce[reduction].rows(
          {kRows, columns, x.data(), stride, per_row.data(), 2});
      reduction_kernels(isa()).reduce[reduction].columns(
          {kRows, columns, x.data(), stride, per_column.data(), 4});
      for (int64_t i = 0; i < kRows; ++i) {
        const double total = reduce_truth(reduction, &x[i * stride], columns, 1);
        EXPECT_TRUE(is_close(per_row[i], total / 2, allowance)) << columns;
      }
      for (int64_t j = 0; j < columns; ++j) {
        const double total = reduce_truth(reduction, &x[j], kRows, stride);
        EXPECT_TRUE(is_close(per_column[j], total / 4, allowance)) << columns;
      }
    }
  }
}

TEST_P(Microkernel, Softmax) {
  for (const int64_t size : sizes()) {
    for (const float last : {0.5f, -500.0f, -kInfinity, kInfinity, kNan}) {
      const GuardedFloats x = floats(size);
      const GuardedFloats y = floats(size);
      const GuardedFloats log_y = floats(size);
      for (int64_t i = 0; i < size; ++i) x[i] -= 500;
      x[size - 1] = last;
      reduction_kernels(isa()).softmax(size, x.data(), y.data(), 1);
      reduction_kernels(isa()).log_softmax(size, x.data(), log_y.data(), 1);
      const double largest = reduce_truth(Reduction::kMax, x.data(), size, 1);
      double sum = 0;
      for (int64_t i = 0; i < size; ++i) sum += std::exp(x[i] - largest);
      for (int64_t i = 0; i < size; ++i) {
        const double logarithm = x[i] - largest - std::log(sum);
        EXPECT_TRUE(is_true(y[i], {std::exp(logarithm), 8})) << size << " ending in " << last;
        EXPECT_TRUE(is_close(log_y[i], logarithm, 4 * kEpsilon * (1 - logarithm))) << size;
      }
    }
  }
}

TEST_P(Microkernel, LayerNorm) {
  for (const int64_t size : sizes()) {
    for (const bool centres : {false, true}) {
      const GuardedFloats x = floats(size);
      const GuardedFloats gain = floats(size);
      const GuardedFloats offset = floats(size);
      const GuardedFloats y = floats(size);
      // The mean of the squares less the square of the mean would leave no digit of the variance.
      constexpr float kMean = 4096;
      for (int64_t i = 0; i < size; ++i) x[i] += kMean;
      reduction_kernels(isa()).layer_norm(
          {size, x.data(), gain.data(), offset.data(), y.data(), 0.5, centres});
      const auto count = static_cast<double>(size);
      const double mean = centres ? reduce_truth(Reduction::kSum, x.data(), size, 1) / count : 0;
      double variance = 0;
      for (int64_t i = 0; i < size; ++i) variance += (x[i] - mean) * (x[i] - mean) / count;
      for (int64_t i = 0; i < size; ++i) {
        const double expected = (x[i] - mean) / std::sqrt(variance + 0.5) * gain[i] + offset[i];
        EXPECT_TRUE(is_close(y[i], expected, 4 * kEpsilon * (centres ? kMean : 1))) << size;
      }
    }
  }
}

TEST_P(Microkernel, Interpolate) {
  for (const int64_t size : sizes()) {
    const GuardedFloats x = floats(2 * size);
    const GuardedFloats y = floats(2 * size);
    x.add_specials();
    const Blend blends[] = {{{0, size}, {0.25, 0.75}}, {{size, size}, {1, 0}}};
    elementwise_kernels(isa()).interpolate({blends, size, x.data(), y.data()});
    for (int64_t j = 0; j < size; ++j) {
      EXPECT_TRUE(is_close(y[j], 0.25 * x[j] + 0.75 * x[size + j], kEpsilon)) << size;
      EXPECT_TRUE(is_close(y[size + j], x[size + j] + 0.0 * x[size + j], 0)) << size;
    }
  }
}

TEST_P(Microkernel, Transpose) {
  for (const int64_t rows : {1, 2, 3, 4, 5, 16, 22}) {
    for (int64_t columns = 1; columns <= 9; ++columns) {
      const GuardedFloats x = floats(rows * (columns + 1) - 1);
      const GuardedFloats y = floats(columns * (rows + 2) - 2);
      std::vector<float> expected = y.copy();
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < columns; ++j) {
          expected[j * (rows + 2) + i] = x[i * (columns + 1) + j];
        }
      }
      transpose_kernel(isa())({rows, columns, x.data(), columns + 1, y.data(), rows + 2});
      EXPECT_EQ(y.copy(), expected) << rows << "x" << columns;
    }
  }
}

}  // namespace
}  // namespace assay::optimized::f32
