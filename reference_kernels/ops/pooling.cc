// Max and average pools of any spatial rank. Padding takes no part in either.

#include <algorithm>
#include <cmath>
#include <functional>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/numerics/sums.h"
#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/extremes.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/window.h"

namespace assay::reference {
namespace {

Shape pooled_shape(const Window& window, std::int64_t channels) {
  return join(join({window.batch}, window.output), {channels});
}

/// Calls `visit(output, input)` for each output pixel and each input pixel in its window, in
/// row-major order. Both are numbered through the batch.
void for_each_pooled_pixel(const Call& call, const Window& window,
                           const std::function<void(std::int64_t, std::int64_t)>& visit) {
  if (call.input(0).size() == 0) return;
  const Shape images = join({window.batch}, window.input);
  const Shape strides = images.strides();
  std::int64_t output = 0;
  for_each_index(join({window.batch}, window.output), [&](const Index& position) {
    // The part of the window that lies inside the image.
    Index corner = position;
    Shape size = Shape::filled(images.rank(), 1);
    for (int axis = 0; axis < window.input.rank(); ++axis) {
      const std::int64_t start =
          position[axis + 1] * window.strides[axis] - window.pad_before[axis];
      corner[axis + 1] = std::max<std::int64_t>(start, 0);
      size[axis + 1] = std::min(start + window.size[axis], window.input[axis]) - corner[axis + 1];
    }
    call.run().count_work(size.element_count() * window.input_channels);
    const std::int64_t first = dot(corner, strides);
    for_each_index(size, [&](const Index& i) { visit(output, first + dot(i, strides)); });
    ++output;
  });
}

void average_pool(Call& call, const Window& window) {
  if (window.output_shape().element_count() == 0) return;
  const std::int64_t channels = window.input_channels;
  Sums sums(call, pooled_shape(window, channels));
  sums.allow_scaling();
  const Sums::Operand x = sums.operand(window.to_channels_last(call.input(0)));
  Tensor counts(DType::kFloat64, pooled_shape(window, 1));
  for_each_pooled_pixel(call, window, [&](std::int64_t output, std::int64_t input) {
    sums.add({output * channels}, x.at(input * channels), channels);
    ++counts.data<double>()[output];
  });
  const Term mean = Term(call, sums.finish(), call.dtype(0)) / Term(call, counts, call.dtype(0));
  call.set_output(0, window.to_node_layout(mean.tensor()));
}

/// Sets output 0 to each window's maximum, which is NaN if the window holds one. Returns where in
/// the input, as NHWC, each maximum first occurs.
Tensor max_pool(Call& call, const Window& window) {
  constexpr std::int64_t kNone = -1;
  const std::int64_t channels = window.output_channels;
  const std::int64_t depth = window.group_inputs();
  Tensor places(DType::kInt64, pooled_shape(window, channels));
  const std::span<std::int64_t> place = places.data<std::int64_t>();
  std::fill(place.begin(), place.end(), kNone);
  const NanOrder order = call.arithmetic().nan_order(NanOrder::kNanWins);

  with_wide_type<kReals>(call.dtype(0), [&]<class T>(T) {
    const Tensor images = convert(window.to_channels_last(call.input(0)), kDTypeOf<T>);
    Tensor maxima(kDTypeOf<T>, places.shape());
    const std::span<const T> x = images.data<T>();
    const std::span<T> y = maxima.data<T>();
    for_each_pooled_pixel(call, window, [&](std::int64_t output, std::int64_t input) {
      std::int64_t from = input * window.input_channels;
      for (std::int64_t to = output * channels; to < (output + 1) * channels; ++to) {
        for (const std::int64_t end = from + depth; from < end; ++from) {
          if (place[to] == kNone || takes_lead<std::greater<>>(x[from], y[to], order)) {
            y[to] = x[from];
            place[to] = from;
          }
        }
      }
    });
    call.set_output(0, window.to_node_layout(with_finite_start(call, maxima, -1)));
  });
  return places;
}

void eval_max_pool_with_argmax(Call& call) {
  Tensor places = max_pool(call, pool_window(call, 2));
  if (!call.attribute<bool>("include_batch_in_index")) {
    const std::int64_t image_size = call.shape(0).from(1).element_count();
    for (std::int64_t& place : places.data<std::int64_t>()) place %= image_size;
  }
  call.set_output(1, places);
}

template <int kRank>
Shapes infer_pool(const Operands& in) {
  return Shapes(in.output_count(), pool_window(in, kRank).output_shape());
}

template <int kRank>
void eval_max_pool(Call& call) {
  max_pool(call, pool_window(call, kRank));
}

template <int kRank>
void eval_average_pool(Call& call) {
  average_pool(call, pool_window(call, kRank));
}

}  // namespace

Family pooling_ops() {
  constexpr DTypeSet kMaxPoolTypes = kReals - DType::kUInt32 - DType::kUInt64;
  constexpr std::string_view kPool3DAttributes =
      "ksize: list(int); strides: list(int); padding: {SAME|VALID};"
      "data_format: {NDHWC|NCDHW} = NDHWC";
  static constexpr OpDef kOps[] = {
      {.name = "MaxPool",
       .signature = "input: T -> output: T",
       .attributes = "T: type = float32; ksize: list(int); strides: list(int);"
                     "padding: {SAME|VALID|EXPLICIT}; explicit_paddings: list(int) = [];"
                     "data_format: {NHWC|NCHW} = NHWC",
       .types = kMaxPoolTypes,
       .infer = infer_pool<2>,
       .eval = eval_max_pool<2>,
       .traits = kPool | kPoolsChannels},
      {.name = "MaxPoolV2",
       .signature = "input: T, ksize: int32, strides: int32 -> output: T",
       .attributes = "T: type = float32; padding: {SAME|VALID}; data_format: {NHWC|NCHW} = NHWC",
       .types = kMaxPoolTypes,
       .infer = infer_pool<2>,
       .eval = eval_max_pool<2>,
       .traits = kPool | kPoolsChannels},
      {.name = "MaxPool3D",
       .signature = "input: T -> output: T",
       .attributes = kPool3DAttributes,
       .types = kFloats - DType::kFloat64,
       .infer = infer_pool<3>,
       .eval = eval_max_pool<3>,
       .traits = kPool},
      {.name = "MaxPoolWithArgmax",
       .signature = "input: T -> output: T, argmax: Targmax",
       .attributes = "ksize: list(int); strides: list(int); Targmax: index = int64;"
                     "padding: {SAME|VALID}; include_batch_in_index: bool = false",
       .types = kReals,
       .infer = infer_pool<2>,
       .eval = eval_max_pool_with_argmax,
       .traits = kPool},
      {.name = "AvgPool",
       .signature = "value: T -> output: T",
       .attributes = "ksize: list(int); strides: list(int); padding: {SAME|VALID};"
                     "data_format: {NHWC|NCHW} = NHWC",
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_pool<2>,
       .eval = eval_average_pool<2>,
       .traits = kPool},
      {.name = "AvgPool3D",
       .signature = "input: T -> output: T",
       .attributes = kPool3DAttributes,
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_pool<3>,
       .eval = eval_average_pool<3>,
       .traits = kPool},
  };
  return kOps;
}

}  // namespace assay::reference
