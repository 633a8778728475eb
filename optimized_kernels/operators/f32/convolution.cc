#include "optimized_kernels/operators/f32/direct_convolution.h"
#include "optimized_kernels/operators/f32/streamed_depthwise.h"
#include "optimized_kernels/operators/f32/winograd.h"
#include "optimized_kernels/operators/families.h"

namespace assay::optimized::f32 {
namespace {

/// A filter that F(4,3) quadruples, with the graph's copy and a folded one, is six times its size.
/// That is two more than the runtime allows itself, so those come out of the plan's spare bytes.
const WinogradKernel* affordable_winograd(const Step& step, const Target& target) {
  const auto excess = static_cast<std::int64_t>(2 * sizeof(float)) * step.input(1).size();
  const WinogradKernel* kernel = choose_winograd(step, target.isa, excess <= target.spare_bytes);
  if (kernel != nullptr && kernel->size > 2) target.spare_bytes -= excess;
  return kernel;
}

std::optional<Operator> make_convolution(const Step& step, const Target& target) {
  if (!image_window(step)) return std::nullopt;
  const WinogradKernel* kernel = std::holds_alternative<WinogradAllowed>(step.detail)
                                     ? affordable_winograd(step, target)
                                     : nullptr;
  Operator direct;
  direct.run = DirectConvolution(step, target, direct, /*seldom_runs=*/kernel != nullptr);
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

template <class Layers>
std::optional<Operator> make_joint_layers(const Step& step, const Target& target) {
  Operator op;
  op.run = Layers(step, target, op);
  return op;
}

constexpr OperatorDef kConvolutionOperators[] = {
    {.op = "Conv2D",
     .types = DType::kFloat32,
     .make = make_convolution,
     .needs_channels_last = true,
     .has_epilogue = true},
    {"StreamedDepthwise", DType::kFloat32, make_joint_layers<StreamedDepthwise>},
    {"SlicedDepthwise", DType::kFloat32, make_joint_layers<SlicedDepthwise>},
};

}  // namespace

OperatorFamily convolution_operators() { return kConvolutionOperators; }

}  // namespace assay::optimized::f32
