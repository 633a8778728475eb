// Faults of convolutions, pools and resizes.

#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"
#include "reference_kernels/ops/window.h"

namespace assay::mutation {
namespace {

int first_spatial_axis(const Site& s) { return reference::has_channels_first(s) ? 2 : 1; }

Tensor flip_images(const Site& s, const Tensor& images) {
  return flip(images, first_spatial_axis(s), first_spatial_axis(s) + images.rank() - 2);
}

void flip_filter(Site& s) { s.set_input(1, flip(s.input(1), 0, s.shape(1).rank() - 2)); }

/// SAME puts the odd pixel of padding after the image, so in a mirror it lies before.
void pad_on_wrong_side(Site& s) {
  if (s.attribute<std::string>("padding") != "SAME") return;
  s.set_input(0, flip_images(s, s.input(0)));
  if (s.input_count() == 2) flip_filter(s);
  s.output() = flip_images(s, s.output());
}

void pool_over_zero_padding(Site& s) {
  const reference::Window window = reference::pool_window(s, s.shape(0).rank() - 2);
  Tensor paddings(DType::kInt64, {s.shape(0).rank(), 2});
  std::int64_t* next = &paddings.data<std::int64_t>()[std::size_t{2} * first_spatial_axis(s)];
  for (int axis = 0; axis < window.input.rank(); ++axis) {
    *next++ = window.pad_before[axis];
    *next++ = window.pad_after[axis];
  }
  s.set_input(0, op("Pad", {s.input(0), paddings}));
  s.set("padding", std::string("VALID"));
  s.set("explicit_paddings", std::vector<std::int64_t>());
}

void swap_height_and_width(Site& s, std::string_view attribute) {
  auto values = s.attribute<std::vector<std::int64_t>>(attribute);
  std::swap(values[first_spatial_axis(s)], values[first_spatial_axis(s) + 1]);
  s.set(attribute, values);
}

void order_channels_by_multiplier(Site& s) {
  if (!reference::has_channels_first(s)) s.output() = interleave(s.output(), s.shape(1)[2]);
}

void compute_first_image_only(Site& s) {
  if (s.output().rank() > 1) s.output() = zero_range(s.output(), 0, 1, s.output().shape()[0]);
}

void skip_channel_tail(Site& s) {
  const std::int64_t channels = s.output().shape().back();
  if (channels < 8) return;
  s.output() = zero_range(s.output(), s.output().rank() - 1, channels / 8 * 8, channels);
}

constexpr Fault kWindowFaults[] = {
    {"only the first image of a batch",
     "Conv2D DepthwiseConv2dNative Conv3D Conv2DBackpropInput MaxPool AvgPool MaxPool3D AvgPool3D "
     "BatchMatMulV2 FusedBatchNormV3 LRN Softmax ResizeBilinear ResizeNearestNeighbor",
     kAnyValue, compute_first_image_only},
    {"channels past the last 8 left unwritten",
     "Conv2D DepthwiseConv2dNative MaxPool AvgPool MatMul BiasAdd FusedBatchNormV3 Softmax "
     "ResizeBilinear",
     kFloat32, skip_channel_tail},
    {"padding on the wrong side",
     "Conv2D DepthwiseConv2dNative Conv3D MaxPool AvgPool MaxPool3D AvgPool3D", kFloat32,
     pad_on_wrong_side},
    {"zero padding in max pool", "MaxPool MaxPoolV2 MaxPool3D", kFloat32, pool_over_zero_padding},
    {"padding counted in average pool", "AvgPool AvgPool3D", kFloat32, pool_over_zero_padding},
    {"strides swapped", "Conv2D Conv3D MaxPool AvgPool", kFloat32,
     [](Site& s) { swap_height_and_width(s, "strides"); }},
    {"dilations swapped", "Conv2D DepthwiseConv2dNative Conv2DBackpropInput", kAnyValue,
     [](Site& s) { swap_height_and_width(s, "dilations"); }},
    {"filter flipped", "Conv2D DepthwiseConv2dNative Conv3D Conv2DBackpropInput", kAnyValue,
     flip_filter},
    {"depthwise channels in the wrong order", "DepthwiseConv2dNative", kFloat32,
     order_channels_by_multiplier},
    {"resize ignores `half_pixel_centers`", "ResizeBilinear ResizeNearestNeighbor", kAnyValue,
     [](Site& s) { s.set("half_pixel_centers", false); }},
    {"resize ignores `align_corners`", "ResizeBilinear ResizeNearestNeighbor", kAnyValue,
     [](Site& s) { s.set("align_corners", false); }},
    {"crop ignores `extrapolation_value`", "CropAndResize", kAnyValue,
     [](Site& s) { s.set("extrapolation_value", 0.0F); }},
};

}  // namespace

Faults window_faults() { return kWindowFaults; }

}  // namespace assay::mutation
