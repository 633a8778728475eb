// Faults of matrix products, reductions, norms and Fourier transforms.

#include <cmath>

#include "graph/convert.h"
#include "graph/float_format.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"

namespace assay::mutation {
namespace {

std::string_view second_transpose_flag(const Site& s) {
  return s.is("MatMul") ? "transpose_b" : "adj_y";
}

/// The axis of input 1 that a product or a convolution sums over.
int depth_axis(const Site& s) {
  const bool is_product = s.is("MatMul") || s.is("BatchMatMulV2");
  return s.shape(1).rank() - (is_product && s.attribute<bool>(second_transpose_flag(s)) ? 1 : 2);
}

std::int64_t depth_of(const Site& s) { return s.shape(1)[depth_axis(s)]; }

void drop_terms(Site& s, std::int64_t first, std::int64_t last) {
  s.set_input(1, zero_range(s.input(1), depth_axis(s), first, last));
}

void drop_last_reduced(Site& s) {
  if (s.input(1).size() == 0 || s.shape(0).rank() == 0) return;
  const int axis = reference::normalize_axis(s.integers(1).back(), s.shape(0).rank());
  s.set_input(0, zero_range(s.input(0), axis, s.shape(0)[axis] - 1, s.shape(0)[axis]));
}

void ignore_transpose(Site& s) {
  if (!s.attribute<bool>(second_transpose_flag(s))) return;
  Shape shape = s.shape(1);
  std::swap(shape[shape.rank() - 1], shape[shape.rank() - 2]);
  s.set_input(1, s.input(1).reshaped(shape));
  s.set(second_transpose_flag(s), false);
}

void accumulate_in_half(Site& s) {
  const auto rows_along_depth = [&](int input, bool is_already) {
    const Tensor order = Tensor::of<std::int32_t>({2}, {1, 0});
    return to_vector<float>(is_already ? s.input(input) : op("Transpose", {s.input(input), order}));
  };
  const std::vector<float> a = rows_along_depth(0, !s.attribute<bool>("transpose_a"));
  const std::vector<float> b = rows_along_depth(1, s.attribute<bool>("transpose_b"));
  const FloatFormat& half = float_format(DType::kFloat16);
  const std::int64_t depth = depth_of(s);
  float* total = s.output().data<float>().data();
  for_each_index(s.output().shape(), [&](const Index& i) {
    const float* x = a.data() + i[0] * depth;
    const float* y = b.data() + i[1] * depth;
    double sum = 0;
    for (std::int64_t k = 0; k < depth; ++k) sum = half.round(sum + x[k] * y[k]);
    *total++ = static_cast<float>(sum);
  });
}

/// NVIDIA's TF32: float16's precision with float32's range.
void round_operands_to_tf32(Site& s) {
  FloatFormat tf32 = float_format(kFloat32);
  tf32.epsilon = 0x1p-10;
  for (const int i : {0, 1}) {
    s.set_input(i, map(s.input(i), [&](double x) { return tf32.round(x); }));
  }
}

void softmax_of_shifted(Site& s, const Tensor& logits) {
  const Tensor powers = op("Exp", {logits});
  const Tensor total = op("Sum", {powers, Tensor::scalar(-1)}, {{"keep_dims", true}});
  s.output() =
      s.is("Softmax") ? op("Div", {powers, total}) : op("Sub", {logits, op("Log", {total})});
}

void subtract_global_max(Site& s) {
  const Tensor top = op("Max", {s.input(0).reshaped({s.input(0).size()}), Tensor::scalar(0)});
  softmax_of_shifted(s, op("Sub", {s.input(0), top}));
}

void add_epsilon_after_root(Site& s) {
  if (s.attribute<bool>("is_training")) return;
  const double epsilon = s.attribute<float>("epsilon");
  const Tensor variance = s.input(4);
  s.set_input(4, map(variance, [&](double v) { return std::pow(std::sqrt(v) + epsilon, 2); }));
  s.set("epsilon", 0.0F);
  s.output(2) = s.output(4) = variance;
}

void negate_exponent_of_transform(Site& s) {
  if (kComplexes.has(s.dtype(0))) s.set_input(0, op("Conj", {s.input(0)}));
  if (kComplexes.has(s.output_dtype(0))) s.output() = op("Conj", {s.output()});
}

void leave_inverse_unscaled(Site& s) {
  const Tensor length = convert(Tensor::scalar(s.output().shape().back()), s.output_dtype(0));
  s.output() = op("Mul", {s.output(), length});
}

constexpr Fault kSumFaults[] = {
    {"dot product drops its last term", "MatMul BatchMatMulV2 Conv2D Conv3D", kFloat32,
     [](Site& s) { drop_terms(s, depth_of(s) - 1, depth_of(s)); }},
    {"dot product unrolled by 4 drops the remainder", "MatMul BatchMatMulV2 Conv2D", kFloat32,
     [](Site& s) {
       if (depth_of(s) > 4) drop_terms(s, depth_of(s) / 4 * 4, depth_of(s));
     }},
    {"each block of 256 terms overwrites the last", "MatMul", kFloat32,
     [](Site& s) { drop_terms(s, 0, (depth_of(s) - 1) / 256 * 256); }},
    {"reduction drops its last term", "Sum Mean", kFloat32, drop_last_reduced},
    {"transpose flag ignored", "MatMul BatchMatMulV2", kFloat32, ignore_transpose},
    {"adjoint does not conjugate", "BatchMatMulV2", kComplexes,
     [](Site& s) {
       if (s.attribute<bool>("adj_y")) s.set_input(1, op("Conj", {s.input(1)}));
     }},
    {"accumulation in float16", "MatMul", kFloat32, accumulate_in_half},
    {"operands rounded to TF32", "MatMul BatchMatMulV2 Einsum Conv2D DepthwiseConv2dNative Conv3D",
     kFloat32,
     [](Site& s) {
       if (s.input_count() == 2) round_operands_to_tf32(s);
     }},
    {"maximum starts from 0", "Max SegmentMax", kFloat32,
     [](Site& s) { s.output() = op("Relu", {s.output()}); }},
    {"scan ignores `exclusive`", "Cumsum Cumprod", kAnyValue,
     [](Site& s) { s.set("exclusive", false); }},
    {"scan ignores `reverse`", "Cumsum Cumprod", kAnyValue,
     [](Site& s) { s.set("reverse", false); }},
    {"softmax without the max", "Softmax LogSoftmax", kFloat32,
     [](Site& s) { softmax_of_shifted(s, s.input(0)); }},
    {"softmax with one max for all rows", "Softmax LogSoftmax", kFloat32, subtract_global_max},
    {"log-softmax as the log of softmax", "LogSoftmax", kFloat32,
     [](Site& s) { s.output() = op("Log", {op("Softmax", {s.input(0)})}); }},
    {"batch norm's epsilon fixed at 1e-5", "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
     kFloat32, [](Site& s) { s.set("epsilon", 1e-5F); }},
    {"batch norm's epsilon outside the root", "FusedBatchNorm FusedBatchNormV3", kFloat32,
     add_epsilon_after_root},
    {"LRN divides alpha by the window", "LRN", kFloat32,
     [](Site& s) {
       const auto radius = static_cast<float>(s.attribute<std::int64_t>("depth_radius"));
       s.set("alpha", s.attribute<float>("alpha") / (2 * radius + 1));
     }},
    {"FFT with the wrong sign", "FFT IFFT FFT2D RFFT RFFT2D IRFFT", kAnyValue,
     negate_exponent_of_transform},
    {"spectrogram ignores `magnitude_squared`", "AudioSpectrogram", kFloat32,
     [](Site& s) { s.set("magnitude_squared", false); }},
    {"mel bands start 1 Hz late", "Mfcc", kFloat32,
     [](Site& s) {
       s.set("lower_frequency_limit", s.attribute<float>("lower_frequency_limit") + 1);
     }},
    {"inverse FFT not scaled", "IFFT IFFT2D IRFFT IRFFT2D", kAnyValue, leave_inverse_unscaled},
};

}  // namespace

Faults sum_faults() { return kSumFaults; }

}  // namespace assay::mutation
