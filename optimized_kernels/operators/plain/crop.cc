// Cuts boxes out of images, and resizes them bilinearly.

#include <cmath>

#include "base/fail.h"
#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/families.h"

namespace assay::optimized::plain {
namespace {

/// Evenly spaced samples between two fractions of an axis.
class CropAxis {
 public:
  CropAxis(float first, float last, std::int64_t pixels, std::int64_t samples)
      : extent_(static_cast<float>(pixels - 1)),
        start_(samples > 1 ? first * extent_ : (first + last) / 2 * extent_),
        step_(samples > 1 ? (last - first) * extent_ / static_cast<float>(samples - 1) : 0),
        last_pixel_(pixels - 1) {}

  struct Sample {
    std::int64_t lower;
    std::int64_t upper;
    float fraction;
  };

  /// Nothing if it is outside the image.
  std::optional<Sample> operator[](std::int64_t i) const {
    // The product must round, as the reference's does, since that decides what is inside.
    const volatile float offset = static_cast<float>(i) * step_;
    const float x = start_ + offset;
    if (!(x >= 0 && x <= extent_)) return std::nullopt;
    const std::int64_t lower = std::min(static_cast<std::int64_t>(x), last_pixel_);
    const float fraction = x - static_cast<float>(lower);
    return Sample{lower, std::min(lower + (fraction > 0 ? 1 : 0), last_pixel_), fraction};
  }

 private:
  float extent_;
  float start_;
  float step_;
  std::int64_t last_pixel_;
};

struct Cropping {
  void operator()(const Buffers& buffers) const {
    const std::span boxes(buffers.input<float>(1), 4 * crops[0]);
    const std::span sources(buffers.input<std::int32_t>(2), crops[0]);
    for (const float bound : boxes) require(std::isfinite(bound), "a box is not finite");
    for (const std::int32_t image : sources) {
      require(0 <= image && image < images[0], "a box is in image {}, but there are {}", image,
              images[0]);
    }
    const std::int64_t image_size = images[1] * images[2] * images[3];
    const std::int64_t crop_size = crops[1] * crops[2] * crops[3];
    parallel_for_each(threads, crops[0], 4 * crop_size, [&](std::int64_t i) {
      crop(buffers.input<float>(0) + sources[i] * image_size, &boxes[4 * i],
           buffers.output<float>() + i * crop_size);
    });
  }

  void crop(const float* image, const float* box, float* to) const {
    const std::int64_t width = images[2], channels = images[3];
    const CropAxis rows(box[0], box[2], images[1], crops[1]);
    const CropAxis columns(box[1], box[3], width, crops[2]);
    for (std::int64_t row = 0; row < crops[1]; ++row) {
      const std::optional<CropAxis::Sample> y = rows[row];
      for (std::int64_t column = 0; column < crops[2]; ++column, to += channels) {
        const std::optional<CropAxis::Sample> x = columns[column];
        if (!y || !x) {
          std::fill_n(to, channels, outside);
          continue;
        }
        const float* top = image + y->lower * width * channels;
        const float* bottom = image + y->upper * width * channels;
        for (std::int64_t c = 0; c < channels; ++c) {
          const auto along = [&](const float* line) {
            return line[x->lower * channels + c] * (1 - x->fraction) +
                   line[x->upper * channels + c] * x->fraction;
          };
          to[c] = along(top) * (1 - y->fraction) + along(bottom) * y->fraction;
        }
      }
    }
  }

  Shape images;
  Shape crops;
  float outside;
  int threads;
};

std::optional<Operator> make_crop_and_resize(const Step& step, const Target& target) {
  if (step.input(0).dtype != DType::kFloat32 ||
      step.attribute<std::string>("method") != "bilinear") {
    return std::nullopt;
  }
  return Operator{.run = Cropping{step.input(0).shape, step.output().shape,
                                  step.attribute<float>("extrapolation_value"), target.threads}};
}

constexpr OperatorDef kCropOperators[] = {
    {"CropAndResize", DType::kFloat32, make_crop_and_resize},
};

}  // namespace

OperatorFamily crop_operators() { return kCropOperators; }

}  // namespace assay::optimized::plain
