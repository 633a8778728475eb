// Quantize and Dequantize, through which a layer with no 8-bit operator reaches the float ones.

#include <cmath>
#include <limits>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/microkernels/q8/elementwise.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/q8/grid_coding.h"

namespace assay::optimized::q8 {
namespace {

/// Converts `count` elements that have one scale.
using ConvertRun = void (*)(const std::byte* from, std::byte* to, std::int64_t count, double scale,
                            double zero_point);

template <class T>
void quantize_run(const std::byte* from, std::byte* to, std::int64_t count, double scale,
                  double zero_point) {
  using Limits = std::numeric_limits<T>;
  for (std::int64_t i = 0; i < count; ++i) {
    const double steps = std::round(reinterpret_cast<const float*>(from)[i] / scale);
    const double whole = std::isnan(steps) ? zero_point : steps + zero_point;
    reinterpret_cast<T*>(to)[i] = whole >= static_cast<double>(Limits::max())
                                      ? Limits::max()
                                      : static_cast<T>(std::max<double>(whole, Limits::lowest()));
  }
}

template <class T>
void dequantize_run(const std::byte* from, std::byte* to, std::int64_t count, double scale,
                    double zero_point) {
  for (std::int64_t i = 0; i < count; ++i) {
    const auto stored = static_cast<double>(reinterpret_cast<const T*>(from)[i]);
    reinterpret_cast<float*>(to)[i] = static_cast<float>((stored - zero_point) * scale);
  }
}

template <class... Integers>
ConvertRun convert_run_among(DType dtype, bool quantizes) {
  ConvertRun found = nullptr;
  ((found = dtype != kDTypeOf<Integers> ? found
            : quantizes                 ? quantize_run<Integers>
                                        : dequantize_run<Integers>),
   ...);
  return found;
}

/// For any integers and scales, with the reference's own arithmetic.
Operator convert_plainly(const Step& step, const Target& target) {
  const Edge& x = step.input(0);
  const bool quantizes = step.has(reference::kQuantize);
  const ConvertRun convert =
      convert_run_among<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                        std::uint32_t, std::int64_t, std::uint64_t>(
          quantizes ? step.output().dtype : x.dtype, quantizes);
  const auto& scales = step.attribute<std::vector<float>>("scale");
  const std::int64_t run =
      scales.size() == 1
          ? x.size()
          : x.shape.strides()[wrap_axis(step.attribute<std::int64_t>("axis"), x.shape.rank())];
  return {.run = [=, zero_points = step.attribute<std::vector<std::int64_t>>("zero_point"),
                  threads = target.threads, size = x.size(), from_bytes = element_size(x.dtype),
                  to_bytes = element_size(step.output().dtype)](const Buffers& buffers) {
    const auto convert_group = [&](std::int64_t group, std::int64_t first, std::int64_t count) {
      const std::size_t at = group * run + first, channel = group % scales.size();
      convert(buffers.inputs[0] + at * from_bytes, buffers.outputs[0] + at * to_bytes, count,
              scales[channel], static_cast<double>(zero_points[channel]));
    };
    parallel_for(threads, size, 4, [&](std::int64_t begin, std::int64_t end) {
      for_each_group(begin, end, run, convert_group);
    });
  }};
}

template <class From, class To>
Operator convert_vectors(const Step& step, const Target& target,
                         void (*kernel)(const From*, To*, std::int64_t, float, Coding),
                         float factor, Coding coding) {
  return {
      .run = [=, threads = target.threads, size = step.output().size()](const Buffers& buffers) {
        parallel_for(threads, size, 1, [&](std::int64_t begin, std::int64_t end) {
          kernel(buffers.input<From>(0) + begin, buffers.output<To>() + begin, end - begin, factor,
                 coding);
        });
      }};
}

std::optional<Operator> make_conversion(const Step& step, const Target& target) {
  const std::optional<Grid> grid = grid_of(step);
  if (!grid) return convert_plainly(step, target);
  const ElementwiseKernels& kernels = elementwise_kernels(target.isa);
  return step.has(reference::kQuantize)
             ? convert_vectors(step, target, kernels.quantize, 1 / grid->scale, coding_of(*grid))
             : convert_vectors(step, target, kernels.dequantize, grid->scale, coding_of(*grid));
}

constexpr OperatorDef kConversionOperators[] = {
    {"lite.Dequantize", DType::kFloat32, make_conversion},
    {"lite.Quantize", kIntegers, make_conversion},
};

}  // namespace

OperatorFamily conversion_operators() { return kConversionOperators; }

}  // namespace assay::optimized::q8
