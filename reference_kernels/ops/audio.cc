// The front end of a speech model: spectrograms, and their mel-frequency cepstral coefficients.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/movement.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

/// The float32 constants `element(i)`, for each index i of `shape`.
template <class Element>
Term tabulate(Call& call, const Shape& shape, const Element& element) {
  Tensor table(DType::kFloat64, shape);
  double* next = table.data<double>().data();
  call.run().for_each_index(shape, [&](const Index& i) { *next++ = element(i); });
  return {call, table, DType::kFloat32};
}

/// The window, rounded up to a power of two.
std::int64_t spectrogram_fft_length(const Operands& in) {
  const auto window = in.attribute<std::int64_t>("window_size");
  require(2 <= window && window <= 1 << 30, "window_size must be from 2 to 2^30, not {}", window);
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(window)));
}

// [samples, channels] -> [channels, frames, bins]
Shapes infer_spectrogram(const Operands& in) {
  const Shape& shape = in.shape_of_rank(0, 2);
  const std::int64_t bins = spectrogram_fft_length(in) / 2 + 1;
  const auto stride = in.attribute<std::int64_t>("stride");
  require(stride > 0, "stride must be positive, not {}", stride);
  const std::int64_t spare = shape[0] - in.attribute<std::int64_t>("window_size");
  return {Shape{shape[1], spare < 0 ? 0 : spare / stride + 1, bins}};
}

/// frames[c, t, j] = input[t * stride + j, c] inside the window, and 0 from there to `length`.
Term cut_frames(Call& call, std::int64_t length) {
  const Tensor& input = call.input(0);
  const Shape batch = call.output_shape(0).first(2);
  const std::int64_t channels = batch[0];
  const std::int64_t stride = std::min(call.attribute<std::int64_t>("stride"), input.shape()[0]);
  Tensor frames(input.dtype(), join(batch, {length}));
  copy_box(join(batch, {call.attribute<std::int64_t>("window_size")}), input,
           {.strides = {1, stride * channels, channels}}, frames, box_at(frames, {0, 0, 0}));
  return {call, frames, DType::kFloat32};
}

// The power, or the magnitude, of the spectrum of each frame under a periodic Hann window.
void eval_spectrogram(Call& call) {
  if (call.output_shape(0).element_count() == 0) return;
  const std::int64_t length = spectrogram_fft_length(call);
  const auto window = static_cast<double>(call.attribute<std::int64_t>("window_size"));
  const Term angle = tabulate(call, {length}, [&](const Index& j) {
    return 2 * std::numbers::pi * static_cast<double>(j[0]) / window;
  });
  const Term hann = 0.5 - apply_op("Cos", {angle}) * 0.5;
  const Term spectrum = apply_op(
      "RFFT", {cut_frames(call, length) * hann, angle.integers({length}).as(DType::kInt32)});
  const Term power = apply_op("Square", {apply_op("Real", {spectrum})}) +
                     apply_op("Square", {apply_op("Imag", {spectrum})});
  const bool is_squared = call.attribute<bool>("magnitude_squared");
  call.set_output(0, (is_squared ? power : apply_op("Sqrt", {power})).tensor());
}

// [channels, frames, bins] -> [channels, frames, coefficients]
Shapes infer_mfcc(const Operands& in) {
  const Shape& shape = in.shape_of_rank(0, 3);
  in.shape_of_rank(1, 0);
  require(shape[2] >= 2, "a spectrum needs at least 2 bins, not {}", shape[2]);
  const auto lower = in.attribute<float>("lower_frequency_limit");
  const auto upper = in.attribute<float>("upper_frequency_limit");
  require(0 <= lower && lower < upper, "{} to {} Hz is no range of frequencies", lower, upper);
  const auto bands = in.attribute<std::int64_t>("filterbank_channel_count");
  const auto count = in.attribute<std::int64_t>("dct_coefficient_count");
  require(1 <= count && count <= bands, "{} filterbank channels cannot give {} coefficients", bands,
          count);
  return {shape.with(2, count)};
}

double mel_of(double hertz) { return 1127 * std::log1p(hertz / 700); }

/// Each frame's magnitudes, summed under triangles that are evenly spaced in mels.
Term mel_bands(Call& call, double hertz_per_bin) {
  const double lower = call.attribute<float>("lower_frequency_limit");
  const double upper = call.attribute<float>("upper_frequency_limit");
  const auto bands = call.attribute<std::int64_t>("filterbank_channel_count");
  const auto end = static_cast<std::int64_t>(upper / hertz_per_bin) + 1;
  const auto first = std::min(static_cast<std::int64_t>(lower / hertz_per_bin + 1.5), end);
  const double spacing = (mel_of(upper) - mel_of(lower)) / (static_cast<double>(bands) + 1);
  const Term weights = tabulate(call, {end - first, bands}, [&](const Index& i) {
    const double mel = mel_of(static_cast<double>(first + i[0]) * hertz_per_bin);
    const double centre = mel_of(lower) + static_cast<double>(i[1] + 1) * spacing;
    return std::max(0.0, 1 - std::abs(mel - centre) / spacing);
  });
  const Term power = apply_op("Slice", {Term(call, 0), weights.integers({0, 0, first}),
                                        weights.integers({-1, -1, end - first})});
  return apply_op("BatchMatMulV2", {apply_op("Sqrt", {power}), weights});
}

// The cosine transform of the logarithms of the mel bands.
void eval_mfcc(Call& call) {
  const std::int64_t rate = call.integer(1);
  require(rate > 0, "the sample rate must be positive, not {}", rate);
  const auto bins = static_cast<double>(call.shape(0)[2]);
  const double hertz_per_bin = 0.5 * static_cast<double>(rate) / (bins - 1);
  // TensorFlow gives zeros if the spectrum ends a whole bin short of the upper limit.
  const bool is_short = call.attribute<float>("upper_frequency_limit") / hertz_per_bin >= bins;
  if (is_short || call.input(0).size() == 0) return;

  constexpr double kQuietestBand = 1e-12;
  const Term bands = mel_bands(call, hertz_per_bin);
  const Term logs = apply_op("Log", {apply_op("Maximum", {bands, bands.constant(kQuietestBand)})});
  const auto n = static_cast<double>(bands.shape()[2]);
  const Term cosines =
      tabulate(call, {bands.shape()[2], call.output_shape(0)[2]}, [&](const Index& i) {
        const double turns = (static_cast<double>(i[0]) + 0.5) * static_cast<double>(i[1]) / n;
        return std::sqrt(2 / n) * std::cos(std::numbers::pi * turns);
      });
  call.set_output(0, apply_op("BatchMatMulV2", {logs, cosines}).tensor());
}

}  // namespace

Family audio_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "AudioSpectrogram",
       .signature = "input: float32 -> spectrogram: float32",
       .attributes = "window_size: int; stride: int; magnitude_squared: bool = false",
       .rounding = kComposed,
       .infer = infer_spectrogram,
       .eval = eval_spectrogram},
      {.name = "Mfcc",
       .signature = "spectrogram: float32, sample_rate: int32 -> output: float32",
       .attributes = "upper_frequency_limit: float = 4000; lower_frequency_limit: float = 20; "
                     "filterbank_channel_count: int = 40; dct_coefficient_count: int = 13",
       .rounding = kComposed,
       .infer = infer_mfcc,
       .eval = eval_mfcc},
  };
  return kOps;
}

}  // namespace assay::reference
