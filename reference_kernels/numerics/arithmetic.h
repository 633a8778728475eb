#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "graph/float_format.h"
#include "graph/tensor.h"
#include "reference_kernels/numerics/nan_order.h"

namespace assay::reference {

/// What a backend may declare that it does, beyond rounding in each node's own dtype.
struct Freedom {
  bool fp16 = false;      ///< It stores floats as float16.
  bool bf16 = false;      ///< It stores floats as bfloat16.
  bool winograd = false;  ///< It uses Winograd's transform for 3×3 convolutions.

  bool stores_16_bits() const { return fp16 || bf16; }
  auto operator<=>(const Freedom&) const = default;
};

/// The format in which a backend with that freedom holds values of `dtype`.
FloatFormat storage_format(DType dtype, const Freedom& freedom);

/// How far each total of one Sums may be off.
struct SumBound {
  std::vector<double> rounding;
  std::vector<double> winograd;  ///< Empty unless the sums are a 3×3 convolution.
  /// The sign that all of a total's terms share, or 0. For a divisor, only this is kept: its sign.
  std::vector<std::int8_t> signs;
  /// The totals that are exact in any order, while every term is a multiple of `step`.
  std::vector<bool> is_exact;
  double step = 0;
  int most_terms = 0;
  /// If not, a term was infinite or NaN, and the bound says nothing of a run in which none is.
  bool is_finite = true;
};

inline std::int8_t sign_of(double x) { return static_cast<std::int8_t>((x > 0) - (x < 0)); }

/// Measured in the float64 run, and read by the perturbed ones. The key is a node and how many
/// it had made before.
using SumBounds = std::map<std::pair<const void*, int>, SumBound>;

struct Perturbation {
  static constexpr int kRuns = 32;

  /// Run 0 moves everything up, run 1 down, and later ones each way at random. The number also
  /// picks the run's other liberties, such as flushing denormals.
  int run = 0;
  Freedom freedom;
  /// How far a float input may lie from the value that was fed.
  double input_uncertainty = 0;
};

/// How far a perturbed run moves one element, and the bounds that it cannot cross.
struct Move {
  Move(double epsilons, double low = -HUGE_VAL, double high = HUGE_VAL)
      : epsilons(epsilons), low(low), high(high) {}

  double epsilons;
  double low;
  double high;
};

/// How one run of a graph treats floating-point results. It is all that the three modes differ in.
class Arithmetic {
 public:
  /// Each node's result is rounded to its dtype.
  Arithmetic() = default;
  /// Floats are float64 throughout. `bounds`, unless null, is filled for the perturbed runs.
  static Arithmetic float64(SumBounds* bounds);
  /// As float64, with each result moved by as much as rounding could move it.
  static Arithmetic perturbed(const Perturbation& perturbation, SumBounds* bounds);

  /// While one lives, results are the steps of a formula: they stay in float64, and overflow only
  /// in a perturbed run, since an implementation may well hold them in a wider type.
  class Intermediate {
   public:
    explicit Intermediate(Arithmetic& arithmetic) : depth_(++arithmetic.formula_depth_) {}
    Intermediate(const Intermediate&) = delete;
    ~Intermediate() { --depth_; }

   private:
    int& depth_;
  };

  bool is_wide() const { return mode_ != Mode::kRounded || formula_depth_ > 0; }
  bool is_perturbed() const { return mode_ == Mode::kPerturbed; }
  const Freedom& freedom() const { return perturbation_.freedom; }
  SumBounds* sum_bounds() const { return sum_bounds_; }

  /// The dtype of the tensors that hold values of `dtype` in this run.
  DType storage(DType dtype) const;

  /// A feed as the run sees it.
  Tensor admit_feed(const Tensor& feed);
  /// A constant, or a result that is exact in its own dtype, as the run sees it.
  Tensor admit(const Tensor& exact);

  /// Finishes `result`, which holds values of `dtype` in float64 or complex128. A perturbed run
  /// moves element i by `amount(i, magnitude)`. Values beyond the range become infinite.
  using Amount = std::function<Move(std::int64_t i, double magnitude)>;
  void settle(Tensor& result, DType dtype, const Amount& amount);

  /// Some runs let values pass their range, as a backend does that fuses x·6/6, until they are
  /// fetched or compared. overflowed() makes them infinite then.
  bool defers_overflow() const { return is_perturbed() && perturbation_.run / 4 % 2 == 1; }
  Tensor overflowed(const Tensor& values, DType dtype) const;
  bool stops_divisors_at_zero() const { return is_perturbed() && perturbation_.run % 4 >= 2; }

  /// The operand of a function, times 1 ± ε in a perturbed run.
  Tensor jitter(const Tensor& operand, DType dtype);
  /// +1 or -1 in a perturbed run, else 0.
  double next_sign();

  // For results that TensorFlow leaves open.

  /// `usual`, except in a perturbed run.
  NanOrder nan_order(NanOrder usual) const {
    return is_perturbed() ? static_cast<NanOrder>(perturbation_.run % 4) : usual;
  }
  /// The next bits of the run's random stream.
  std::uint64_t next_bits();
  /// Reorders the items in a perturbed run.
  void shuffle(std::span<std::int64_t> items);

 private:
  enum class Mode { kRounded, kFloat64, kPerturbed };

  bool flushes() const { return is_perturbed() && perturbation_.run % 2 == 1; }
  /// Whether a result that is within its amount of zero becomes exactly zero.
  bool cancels() const { return is_perturbed() && perturbation_.run % 4 == 2; }
  double reach() const;
  Tensor admit_within(const Tensor& exact, double uncertainty);

  Mode mode_ = Mode::kRounded;
  Perturbation perturbation_;
  SumBounds* sum_bounds_ = nullptr;
  int formula_depth_ = 0;
  std::uint64_t random_state_ = 0;
};

/// float64 for a float, complex128 for a complex number, and any other dtype itself.
DType wide_dtype(DType dtype);

/// The real numbers of a float64 tensor, or the parts of a complex128 one.
std::span<double> parts_of(Tensor& wide);

}  // namespace assay::reference
