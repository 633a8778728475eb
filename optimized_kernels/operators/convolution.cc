#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/matrix_product.h"

namespace assay::optimized {
namespace {

/// Reads the padded `image` in place, as a matrix with a row for each output pixel.
ProductLayout convolution_layout(const ImageWindow& window, const Shape& image,
                                 const Shape& filter) {
  const std::int64_t depth = filter[2];
  const std::int64_t groups = image[3] / depth;
  const std::int64_t columns = filter[3] / groups;
  const Shape strides = image.strides();
  ProductLayout layout{.columns = columns,
                       .b_count = groups,
                       .b_stride = columns,
                       .b_depth_stride = filter[3],
                       .b_column_stride = 1,
                       .c_stride = filter[3]};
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

std::optional<Operator> make_convolution(const Step& step, const Target& target) {
  const std::optional<ImageWindow> window = image_window(step);
  if (!window) return std::nullopt;
  const Shape& image = step.input(0).shape;
  const Shape padded = window->padded(image);

  Operator op;
  const MatrixProduct product(step, target,
                              convolution_layout(*window, padded, step.input(1).shape), op);
  if (padded == image) {
    op.run = [product](const Buffers& buffers) { product(buffers.input(0), buffers); };
    return op;
  }
  // One copy of the image spares the micro-kernel any thought of its edges.
  const PaddingCopy pad(target, DType::kFloat32, image, window->corner(), padded);
  op.run = [product, pad,
            offset = op.reserve_floats(padded.element_count())](const Buffers& buffers) {
    pad(buffers.input(0), nullptr, buffers.scratch_at(offset));
    product(buffers.scratch_at(offset), buffers);
  };
  return op;
}

constexpr OperatorDef kConvolutionOperators[] = {
    {"Conv2D", DType::kFloat32, make_convolution},
};

}  // namespace

std::span<const OperatorDef> convolution_operators() { return kConvolutionOperators; }

}  // namespace assay::optimized
