#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/matrix_product.h"
#include "optimized_kernels/operators/winograd.h"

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

Operator direct_convolution(const Step& step, const Target& target, const ImageWindow& window,
                            bool seldom_runs) {
  const Shape& image = step.input(0).shape;
  const Shape padded = window.padded(image);
  ProductLayout layout = convolution_layout(window, padded, step.input(1).shape);
  layout.seldom_runs = seldom_runs;

  Operator op;
  const MatrixProduct product(step, target, std::move(layout), op);
  if (padded == image) {
    op.run = [product](const Buffers& buffers) { product(buffers.input(0), buffers); };
    return op;
  }
  // One copy of the image spares the micro-kernel any thought of its edges.
  const PaddingCopy pad(target, DType::kFloat32, image, window.corner(), padded);
  op.run = [product, pad,
            offset = op.reserve_floats(padded.element_count())](const Buffers& buffers) {
    pad(buffers.input(0), nullptr, buffers.scratch_at(offset));
    product(buffers.scratch_at(offset), buffers);
  };
  return op;
}

/// A filter that F(4,3) quadruples, with the graph's copy and a folded one, is six times its size.
/// That is two more than the runtime allows itself, so those come out of the plan's spare bytes.
const WinogradKernel* affordable_winograd(const Step& step, const Target& target) {
  const auto excess = static_cast<std::int64_t>(2 * sizeof(float)) * step.input(1).size();
  const WinogradKernel* kernel =
      choose_winograd(step, *target.kernels, excess <= target.spare_bytes);
  if (kernel != nullptr && kernel->size > 2) target.spare_bytes -= excess;
  return kernel;
}

std::optional<Operator> make_convolution(const Step& step, const Target& target) {
  const std::optional<ImageWindow> window = image_window(step);
  if (!window) return std::nullopt;
  const WinogradKernel* kernel = step.winograd ? affordable_winograd(step, target) : nullptr;
  Operator direct = direct_convolution(step, target, *window, kernel != nullptr);
  if (kernel == nullptr) return direct;

  // The two never run at once, so they share their scratch memory.
  Operator op;
  op.run = [winograd = WinogradConvolution(step, target, *kernel, op),
            run_direct = std::move(direct.run)](const Buffers& buffers) {
    if (!winograd(buffers)) run_direct(buffers);
  };
  op.scratch_bytes = std::max(op.scratch_bytes, direct.scratch_bytes);
  return op;
}

constexpr OperatorDef kConvolutionOperators[] = {
    {"Conv2D", DType::kFloat32, make_convolution},
};

}  // namespace

std::span<const OperatorDef> convolution_operators() { return kConvolutionOperators; }

}  // namespace assay::optimized
