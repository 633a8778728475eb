#include "optimized_kernels/operators/f32/direct_convolution.h"

namespace assay::optimized::f32 {
namespace {

ProductLayout convolution_layout(const ImageWindow& window, const Shape& image, const Shape& filter,
                                 bool seldom_runs, std::int64_t block_columns) {
  const std::int64_t depth = filter[2];
  const std::int64_t groups = image[3] / depth;
  const std::int64_t columns = filter[3] / groups;
  const Shape strides = image.strides();
  ProductLayout layout{
      .columns = columns,
      .b = {.count = groups, .stride = columns, .depth_stride = filter[3], .column_stride = 1},
      .c_stride = filter[3],
      .block_columns = block_columns,
      .seldom_runs = seldom_runs};
  for_each_index({image[0], window.rows.output, window.columns.output}, [&](const Index& pixel) {
    layout.row_offsets.push_back(pixel[0] * strides[0] +
                                 pixel[1] * window.rows.stride * strides[1] +
                                 pixel[2] * window.columns.stride * strides[2]);
  });
  for_each_index(filter.first(2), [&](const Index& tap) {
    const std::int64_t offset =
        tap[0] * window.rows.dilation * strides[1] + tap[1] * window.columns.dilation * strides[2];
    std::vector<Segment>& segments = layout.segments;
    if (!segments.empty() && segments.back().offset + segments.back().length == offset) {
      segments.back().length += depth;
    } else {
      segments.push_back({offset, depth});
    }
  });
  for (std::int64_t group = 0; group < groups; ++group) {
    layout.members.push_back({.a_offset = group * depth,
                              .b_index = group,
                              .c_offset = group * columns,
                              .first_column = group * columns});
  }
  return layout;
}

}  // namespace

DirectConvolution::DirectConvolution(const Step& step, const Target& target, Operator& owner,
                                     bool seldom_runs, std::int64_t block_columns)
    : window_(image_window(step).value()),
      product_(step, target,
               convolution_layout(window_, window_.padded(step.input(0).shape), step.input(1).shape,
                                  seldom_runs, block_columns),
               owner) {
  const Shape& image = step.input(0).shape;
  if (const Shape padded = window_.padded(image); padded != image) {
    pad_.emplace(target, DType::kFloat32, image, window_.corner(), padded);
    padded_offset_ = owner.reserve<float>(padded.element_count());
  }
}

const float* DirectConvolution::padded_image(const Buffers& buffers) const {
  if (!pad_) return buffers.input<float>(0);
  (*pad_)(buffers.input<float>(0), nullptr, buffers.scratch_at<float>(padded_offset_));
  return buffers.scratch_at<float>(padded_offset_);
}

}  // namespace assay::optimized::f32
