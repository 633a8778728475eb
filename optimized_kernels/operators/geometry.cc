#include "optimized_kernels/operators/geometry.h"

#include <algorithm>

#include "base/limits.h"
#include "graph/convert.h"
#include "optimized_kernels/program/semantics.h"
#include "reference_kernels/ops/axes.h"
#include "reference_kernels/ops/slice_spec.h"
#include "reference_kernels/ops/window.h"

namespace assay::optimized {
namespace {

Block block_of(const Step& step, const reference::SliceSpec& slice) {
  const reference::Layout layout = slice.layout(step.input(0).shape);
  return {slice.size, {layout.strides, layout.offset}};
}

}  // namespace

Shape ImageWindow::padded(const Shape& image) const {
  const auto size = [](const SlidingAxis& axis) {
    return std::max((axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1,
                    axis.padding + axis.input);
  };
  return {image[0], size(rows), size(columns), image[3]};
}

std::optional<ImageWindow> image_window(const Step& step) {
  const auto is_empty = [](const EdgePtr& input) { return input->size() == 0; };
  if (step.input(0).shape.rank() != 4 || is_channels_first(step) ||
      std::ranges::any_of(step.inputs, is_empty)) {
    return std::nullopt;
  }
  const bool pools = step.has(reference::kPool);
  const reference::Window window = resolve_step(step, [&](const reference::Operands& in) {
    if (pools) return pool_window(in, 2);
    return step.op == "Conv2D" ? convolution_window(in, 2) : depthwise_window(in);
  });
  if (pools && window.group_inputs() != 1) return std::nullopt;
  const auto axis = [&](int i) {
    return SlidingAxis{window.input[i],   window.output[i],    window.size[i],
                       window.strides[i], window.dilations[i], window.pad_before[i]};
  };
  const ImageWindow result{axis(0), axis(1)};
  // A convolution may copy its padded image, which a vast dilation would make too large.
  auto padded_bytes = static_cast<double>(element_size(step.input(0).dtype));
  for (const std::int64_t size : result.padded(step.input(0).shape)) {
    padded_bytes *= static_cast<double>(size);
  }
  if (padded_bytes > static_cast<double>(size_limit())) return std::nullopt;
  return result;
}

bool is_pointwise(const ImageWindow& window) {
  const auto keeps = [](const SlidingAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.padding == 0 && axis.output == axis.input;
  };
  return keeps(window.rows) && keeps(window.columns);
}

std::vector<bool> reduced_axes_of(const Step& step) {
  return resolve_step(step, reference::resolve_reduction).is_reduced;
}

Block slice_block(const Step& step) {
  return block_of(step, resolve_step(step, reference::resolve_slice));
}

Block strided_slice_block(const Step& step) {
  return block_of(step, resolve_step(step, reference::resolve_strided_slice));
}

bool transposes_operand(const Step& step, int input) {
  if (!step.has(reference::kMatrixProduct)) return false;
  const char* batched = input == 0 ? "adj_x" : "adj_y";
  const char* plain = input == 0 ? "transpose_a" : "transpose_b";
  return step.attribute<bool>(step.attributes.find(batched) != nullptr ? batched : plain);
}

reference::ResizeAxis resize_axis(const Step& step, int axis) {
  return {step.input(0).shape[axis], step.output().shape[axis],
          step.attribute<bool>("align_corners"), step.attribute<bool>("half_pixel_centers")};
}

Shape constant_integers(const Step& step, int index) {
  return Shape(to_vector<std::int64_t>(constant_input(step, index)));
}

}  // namespace assay::optimized
