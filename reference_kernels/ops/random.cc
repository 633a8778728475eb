// TensorFlow's random streams. A node's stream restarts on each run, and goes on through a loop.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference_kernels/numerics/philox.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

/// The random bits of one evaluation of a node: blocks of successive counters.
class RandomStream {
 public:
  explicit RandomStream(Call& call)
      : philox_(call.attribute<std::int64_t>("seed"), call.attribute<std::int64_t>("seed2")),
        counter_(call.state().counter) {
    call.state().counter += kCountersPerElement * call.output_shape(0).element_count();
  }

  std::uint64_t word() {
    if (used_ == block_.size()) {
      block_ = philox_(counter_++);
      used_ = 0;
    }
    return block_[used_++];
  }

  /// A number in [0, 1) with as many random bits as the mantissa of `dtype` has.
  double fraction(DType dtype) {
    std::uint64_t bits = word();
    if (dtype == DType::kFloat64) bits = bits << 32 | word();
    const double epsilon = float_format(dtype).epsilon;
    return static_cast<double>(bits % static_cast<std::uint64_t>(1 / epsilon)) * epsilon;
  }

 private:
  /// TensorFlow sets this many aside, whatever the distribution uses.
  static constexpr std::uint64_t kCountersPerElement = 256;

  Philox philox_;
  std::uint64_t counter_;
  Philox::Block block_{};
  std::size_t used_ = block_.size();
};

Shapes infer_random(const Operands& in) {
  in.shape_of_rank(0, 1);
  for (int bound = 1; bound < in.input_count(); ++bound) in.shape_of_rank(bound, 0);
  return {in.integers(0)};
}

void eval_random_uniform(Call& call) {
  RandomStream stream(call);
  Tensor result(DType::kFloat64, call.output_shape(0));
  for (double& x : result.data<double>()) x = stream.fraction(call.output_dtype(0));
  call.set_output(0, result);
}

void eval_random_uniform_int(Call& call) {
  RandomStream stream(call);
  const std::int64_t low = call.integer(1);
  const std::int64_t high = call.integer(2);
  Tensor result(DType::kInt64, call.output_shape(0));
  require(low < high || result.size() == 0, "minval {} is not below maxval {}", low, high);
  for (std::int64_t& x : result.data<std::int64_t>()) {
    std::uint64_t bits = stream.word();
    if (call.output_dtype(0) == DType::kInt64) bits |= stream.word() << 32;
    x = low + static_cast<std::int64_t>(bits % static_cast<std::uint64_t>(high - low));
  }
  call.set_output(0, result);
}

/// Box and Muller's transform: a random radius and angle give two normal numbers.
void eval_random_normal(Call& call) {
  constexpr double kSmallestFraction = 1e-7;
  const DType dtype = call.output_dtype(0);
  const DType working = dtype == DType::kFloat64 ? dtype : DType::kFloat32;
  RandomStream stream(call);
  Tensor result(DType::kFloat64, call.output_shape(0));
  const std::span<double> x = result.data<double>();
  std::vector<double> radii;
  for (std::size_t i = 0; i < x.size(); i += 2) {
    const double fraction = std::max(stream.fraction(working), kSmallestFraction);
    const double radius = radii.emplace_back(std::sqrt(-2 * std::log(fraction)));
    const double angle = 2 * std::numbers::pi * stream.fraction(working);
    x[i] = radius * std::sin(angle);
    if (i + 1 < x.size()) x[i + 1] = radius * std::cos(angle);
  }
  // Sin's 4ε, its angle's 2πε and the radius's 4ε are the working dtype's; then it rounds.
  const double per_radius = 14 * float_format(working).epsilon / float_format(dtype).epsilon;
  call.move(result, [&](std::int64_t i, double y) { return per_radius * radii[i / 2] + y; });
  call.set_output(0, result);
}

constexpr OpDef random_row(std::string_view name, std::string_view signature, DTypeSet types,
                           Rounding rounding, void (*eval)(Call&)) {
  return {.name = name,
          .signature = signature,
          .attributes = "seed: int = 0; seed2: int = 0; T: index",
          .types = types,
          .rounding = rounding,
          .infer = infer_random,
          .eval = eval,
          .traits = kStateful};
}

}  // namespace

Family random_ops() {
  constexpr std::string_view kFromShape = "shape: T -> output: dtype";
  static constexpr OpDef kOps[] = {
      random_row("RandomUniform", kFromShape, kFloats, kNative, eval_random_uniform),
      random_row("RandomUniformInt", "shape: T, minval: Tout, maxval: Tout -> output: Tout",
                 kIndexTypes, kExact, eval_random_uniform_int),
      random_row("RandomStandardNormal", kFromShape, kFloats, kComposed, eval_random_normal),
  };
  return kOps;
}

}  // namespace assay::reference
