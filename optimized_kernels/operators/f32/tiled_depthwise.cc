#include "optimized_kernels/operators/f32/tiled_depthwise.h"

#include "optimized_kernels/cpu/parallel.h"

namespace assay::optimized::f32 {

const DepthwiseKernel* find_depthwise_kernel(Isa isa, const ImageWindow& window,
                                             std::int64_t channels) {
  const WindowKernels& kernels = window_kernels(isa);
  const SlidingAxis& x = window.columns;
  const std::int64_t last_centre = (x.output - 1) * x.stride - x.padding + x.taps / 2;
  if (channels < kernels.lanes || x.padding > x.taps / 2 || last_centre >= x.input) return nullptr;
  for (const DepthwiseKernel& kernel : kernels.depthwise) {
    const auto fits = [&](const SlidingAxis& axis) {
      return axis.taps == kernel.size && axis.stride == kernel.stride && axis.dilation == 1;
    };
    if (fits(window.rows) && fits(x) && x.output >= kernel.least_width) return &kernel;
  }
  return nullptr;
}

TiledDepthwise::TiledDepthwise(const Step& step, const Target& target, const ImageWindow& window,
                               Operator& owner)
    : threads_(target.threads),
      lanes_(window_kernels(target.isa).lanes),
      window_(window),
      batch_(step.output().shape[0]),
      channels_(step.output().shape[3]),
      kernel_(find_depthwise_kernel(target.isa, window, channels_)),
      tail_(step.fusion, target),
      zero_row_(allocate_zeros<float>(window.columns.input * channels_)) {
  const std::int64_t packed_size = round_up(channels_, lanes_) * kernel_->size * kernel_->size;
  if (const std::optional<Tensor>& filter = step.input(1).constant) {
    packed_constant_ = allocate_array<float>(packed_size);
    pack(filter->data<float>().data(), packed_constant_.get());
    owner.packed_inputs.push_back(1);
  } else {
    packed_offset_ = owner.reserve<float>(packed_size);
  }
}

void TiledDepthwise::pack(const float* filter, float* packed) const {
  for (std::int64_t next = 0; next < channels_; next += lanes_) {
    const std::int64_t channel = std::min(next, channels_ - lanes_);
    for (int tap = 0; tap < kernel_->size * kernel_->size; ++tap) {
      packed = std::copy_n(filter + tap * channels_ + channel, lanes_, packed);
    }
  }
}

void TiledDepthwise::operator()(const float* images, const Buffers& buffers) const {
  if (!packed_constant_) pack(buffers.input<float>(1), buffers.scratch_at<float>(packed_offset_));
  const std::int64_t image_size = window_.rows.input * window_.columns.input * channels_;
  const std::int64_t bands = divide_up(window_.rows.output, kernel_->rows);
  const std::int64_t cost = kernel_->rows * window_.columns.output * channels_ * kernel_->size;
  parallel_for_each(threads_, batch_ * bands, cost, [&](std::int64_t band) {
    const std::int64_t image = band / bands;
    run_band(image, band % bands * kernel_->rows,
             {images + image * image_size, window_.rows.input, channels_}, buffers);
  });
}

void TiledDepthwise::run_band(std::int64_t image, std::int64_t row, Ring input,
                              const Buffers& buffers, float* elsewhere) const {
  const SlidingAxis& y = window_.rows;
  const SlidingAxis& x = window_.columns;
  const std::int64_t offset = (image * y.output + row) * x.output * channels_ + input.first_channel;
  const float* weights =
      packed_constant_ ? packed_constant_.get() : buffers.scratch_at<float>(packed_offset_);
  DepthwiseArgs args{.input_width = x.input,
                     .channels = input.channels,
                     .padding = x.padding,
                     .weights = weights + input.first_channel * kernel_->size * kernel_->size,
                     .output = elsewhere != nullptr ? elsewhere : buffers.output<float>() + offset,
                     .output_rows = std::min<std::int64_t>(kernel_->rows, y.output - row),
                     .output_width = x.output,
                     .output_stride = channels_,
                     .epilogue = tail_.epilogue(buffers, input.first_channel, offset)};
  std::int64_t input_row = row * y.stride - y.padding;
  for (const float*& start : args.rows) {
    const bool inside = input_row >= 0 && input_row < y.input;
    start =
        inside ? input.start + input_row % input.rows * x.input * input.channels : zero_row_.get();
    ++input_row;
  }
  kernel_->run(args);
  tail_.activate(args.output, args.output_rows * x.output, input.channels, channels_);
}

}  // namespace assay::optimized::f32
