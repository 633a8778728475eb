// Biases, softmax, batch norm and local response normalization.

#include <algorithm>
#include <cmath>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/movement.h"
#include "reference_kernels/numerics/sums.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/window.h"

namespace assay::reference {
namespace {

int channel_axis(const Operands& in) { return has_channels_first(in) ? 1 : in.shape(0).rank() - 1; }

/// A value per channel, shaped to broadcast over input 0.
Term along_channels(const Call& call, const Term& vector) {
  const Shape ones = Shape::filled(call.shape(0).rank(), 1);
  return vector.reshaped(ones.with(channel_axis(call), vector.shape()[0]));
}

void check_per_channel(const Operands& in, int input, std::string_view name) {
  const std::int64_t channels = in.shape(0)[channel_axis(in)];
  require(in.shape(input) == Shape{channels}, "{} has shape {}, but the input has {} channels",
          name, in.shape(input), channels);
}

Shapes infer_bias_add(const Operands& in) {
  require(in.shape(0).rank() >= 2, "the input needs rank 2 or more, but has shape {}", in.shape(0));
  check_per_channel(in, 1, "bias");
  return {in.shape(0)};
}

void eval_bias_add(Call& call) {
  call.set_output(0, Term(call, 0).plus_bias(along_channels(call, Term(call, 1))).tensor());
}

Shapes infer_softmax(const Operands& in) {
  require(in.shape(0).rank() >= 1, "the logits must not be a scalar");
  return {in.shape(0)};
}

Term reduce_last_axis(std::string_view op, const Term& x) {
  return apply_op(op, {x, x.integers({-1})}, {{"keep_dims", true}});
}

Term shifted_logits(Call& call) {
  const Term logits(call, 0);
  const Term largest = reduce_last_axis("Max", logits);
  Term shifted = logits - largest;
  if (!call.arithmetic().is_perturbed()) return shifted;
  // The largest less itself is exact, even in a row that holds only the lowest float. A product
  // with 0 keeps the NaN of an infinite one.
  return apply_op("SelectV2", {apply_op("Equal", {logits, largest}), largest * 0, shifted});
}

void eval_softmax(Call& call) {
  const Term powers = apply_op("Exp", {shifted_logits(call)});
  call.set_output(0, (powers / reduce_last_axis("Sum", powers)).tensor());
}

void eval_log_softmax(Call& call) {
  const Term logits = shifted_logits(call);
  const Term total = reduce_last_axis("Sum", apply_op("Exp", {logits}));
  call.set_output(0, (logits - apply_op("Log", {total})).tensor());
}

/// Whether a batch norm reads the mean and variance that it is given.
bool reads_estimates(const Operands& in) {
  return !in.attribute<bool>("is_training") || in.attribute<float>("exponential_avg_factor") != 1;
}

Shapes infer_batch_norm(const Operands& in) {
  const Shape& x = in.shape(0);
  require(x.rank() == 4 || x.rank() == 5, "the input needs rank 4 or 5, but has shape {}", x);
  check_per_channel(in, 1, "scale");
  check_per_channel(in, 2, "offset");
  in.shape_of_rank(3, 1);
  in.shape_of_rank(4, 1);
  if (reads_estimates(in)) {
    check_per_channel(in, 3, "mean");
    check_per_channel(in, 4, "variance");
  }
  const Shape& channels = in.shape(1);
  // The last, reserve_space_3, is a scalar zero that only V3 has.
  Shapes shapes = {x, channels, channels, channels, channels, Shape()};
  shapes.resize(in.output_count());
  return shapes;
}

struct Moments {
  Term mean;
  Term variance;
};

Moments batch_moments(const Call& call, const Term& x) {
  Shape axes;
  for (int axis = 0; axis < x.shape().rank(); ++axis) {
    if (axis != channel_axis(call)) axes.push_back(axis);
  }
  const Term mean = apply_op("Mean", {x, x.integers(axes)});
  const Term squares = apply_op("SquaredDifference", {x, along_channels(call, mean)});
  return {mean, apply_op("Mean", {squares, x.integers(axes)})};
}

/// The estimates that a training step leaves. Their variance has Bessel's correction.
Moments running_moments(Call& call, const Moments& batch) {
  const auto count = static_cast<double>(call.shape(0).without(channel_axis(call)).element_count());
  const Term variance = batch.variance * (count / std::max(count - 1, 1.0));
  if (!reads_estimates(call)) return {batch.mean, variance};
  const double factor = call.attribute<float>("exponential_avg_factor");
  return {Term(call, 3) * (1 - factor) + batch.mean * factor,
          Term(call, 4) * (1 - factor) + variance * factor};
}

void eval_batch_norm(Call& call) {
  if (call.input(0).size() == 0) {
    for (const int output : {1, 2}) {
      call.set_output(output, broadcast_to(Tensor::scalar(std::nan("")), call.shape(1)));
    }
    return;
  }
  // Half-precision inputs are normalized in the dtype of the scale.
  const Term x = Term(call, 0).as(call.dtype(1));
  const bool is_training = call.attribute<bool>("is_training");
  const Moments used = is_training ? batch_moments(call, x) : Moments{{call, 3}, {call, 4}};

  // The subtraction is allowed ε(|x| + |mean|), which admits x·gain + (offset − mean·gain) too.
  const Term gain =
      Term(call, 1) * apply_op("Rsqrt", {used.variance + call.attribute<float>("epsilon")});
  const Term centred = x.plus_bias(along_channels(call, apply_op("Neg", {used.mean})));
  Tensor y =
      (centred * along_channels(call, gain)).plus_bias(along_channels(call, {call, 2})).tensor();
  if (call.dtype(0) != x.dtype()) call.move(y, [](std::int64_t, double size) { return size; });
  call.set_output(0, y);

  const Moments running = is_training ? running_moments(call, used) : used;
  call.set_output(1, running.mean.tensor());
  call.set_output(2, running.variance.tensor());
  call.set_output(3, used.mean.tensor());
  call.set_output(4, used.variance.tensor());
}

Shapes infer_lrn(const Operands& in) {
  const std::int64_t radius = in.attribute<std::int64_t>("depth_radius");
  require(radius >= 0, "depth_radius cannot be {}", radius);
  return {in.shape_of_rank(0, 4)};
}

/// The sum of the squares of the channels within depth_radius of each element.
Term neighbouring_squares(Call& call) {
  const std::int64_t channels = call.shape(0).back();
  const std::int64_t radius = std::min(call.attribute<std::int64_t>("depth_radius"), channels);
  Sums squares(call, call.shape(0));
  squares.allow_scaling();
  const Sums::Operand x = squares.operand(call.input(0));
  for (std::int64_t i = 0; i < call.input(0).size(); ++i) {
    const std::int64_t before = std::min(radius, i % channels);
    const std::int64_t after = std::min(radius, channels - 1 - i % channels);
    squares.add_products({i, 0}, x.at(i - before), x.at(i - before), before + 1 + after);
  }
  return {call, squares.finish(), call.dtype(0)};
}

/// x / (bias + alpha·Σx²)^beta. TensorFlow takes the power through a logarithm unless beta is 1, so
/// a negative base gives NaN even for a whole beta.
void eval_lrn(Call& call) {
  const Term x(call, 0);
  const Term base =
      neighbouring_squares(call) * call.attribute<float>("alpha") + call.attribute<float>("bias");
  const double beta = call.attribute<float>("beta");
  const Term y = beta == 1 ? x / base : x * apply_op("Exp", {apply_op("Log", {base}) * -beta});
  call.set_output(0, y.tensor());
}

}  // namespace

Family normalization_ops() {
  constexpr DTypeSet kNarrowFloats = kFloats - DType::kFloat64;
  static constexpr OpDef kOps[] = {
      {.name = "BiasAdd",
       .signature = "value: T, bias: T -> output: T",
       .attributes = "data_format: {NHWC|NCHW} = NHWC",
       .types = kNumbers,
       .rounding = kComposed,
       .infer = infer_bias_add,
       .eval = eval_bias_add,
       .traits = kAddsBias},
      {.name = "BiasAddV1",
       .signature = "value: T, bias: T -> output: T",
       .types = kNumbers,
       .rounding = kComposed,
       .infer = infer_bias_add,
       .eval = eval_bias_add,
       .traits = kAddsBias},
      {.name = "Softmax",
       .signature = "logits: T -> softmax: T",
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_softmax,
       .eval = eval_softmax,
       .range = {0, 1}},
      {.name = "LogSoftmax",
       .signature = "logits: T -> logsoftmax: T",
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_softmax,
       .eval = eval_log_softmax,
       .range = {.high = 0}},
      {.name = "FusedBatchNorm",
       .signature = "x: T, scale: T, offset: T, mean: T, variance: T -> y: T, batch_mean: T,"
                    "batch_variance: T, reserve_space_1: T, reserve_space_2: T",
       .attributes = "epsilon: float = 0.0001; exponential_avg_factor: float = 1;"
                     "data_format: {NHWC|NCHW} = NHWC; is_training: bool = true",
       .types = DType::kFloat32,
       .rounding = kComposed,
       .infer = infer_batch_norm,
       .eval = eval_batch_norm,
       .traits = kBatchNorm},
      {.name = "FusedBatchNormV2",
       .signature = "x: T, scale: U, offset: U, mean: U, variance: U -> y: T, batch_mean: U,"
                    "batch_variance: U, reserve_space_1: U, reserve_space_2: U",
       .attributes = "U: {float32}; epsilon: float = 0.0001; exponential_avg_factor: float = 1;"
                     "data_format: {NHWC|NCHW} = NHWC; is_training: bool = true",
       .types = kNarrowFloats,
       .rounding = kComposed,
       .infer = infer_batch_norm,
       .eval = eval_batch_norm,
       .traits = kBatchNorm},
      {.name = "FusedBatchNormV3",
       .signature = "x: T, scale: U, offset: U, mean: U, variance: U -> y: T, batch_mean: U,"
                    "batch_variance: U, reserve_space_1: U, reserve_space_2: U, reserve_space_3: U",
       .attributes = "U: {float32}; epsilon: float = 0.0001; exponential_avg_factor: float = 1;"
                     "data_format: {NHWC|NCHW|NDHWC|NCDHW} = NHWC; is_training: bool = true",
       .types = kNarrowFloats,
       .rounding = kComposed,
       .infer = infer_batch_norm,
       .eval = eval_batch_norm,
       .traits = kBatchNorm},
      {.name = "LRN",
       .signature = "input: T -> output: T",
       .attributes = "depth_radius: int = 5; bias: float = 1; alpha: float = 1; beta: float = 0.5;"
                     "T: type = float32",
       .types = kNarrowFloats,
       .rounding = kComposed,
       .infer = infer_lrn,
       .eval = eval_lrn},
  };
  return kOps;
}

}  // namespace assay::reference
