// Rewrites that run two matrix products and the softmax between them as one Attention.

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/matrix_views.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

constexpr std::size_t kMostScoreOps = 8;

bool is_plain_product(const Step* step) {
  return step != nullptr && step->has(reference::kMatrixProduct) && step->fusion.ops.empty() &&
         f32::has_float_operands(*step) && step->output().dtype == DType::kFloat32;
}

/// The rows and columns of the matrices that a product multiplies on one `side`.
Shape operand_size(const Step& product, int side) {
  const Shape stored = product.input(side).shape.last(2);
  return transposes_operand(product, side) ? Shape{stored[1], stored[0]} : stored;
}

/// Those matrices, or their transposes, with one for each of the product's results. They are read
/// from before a Transpose if the GEMM can: as its A only with dense rows.
std::optional<MatrixSource> find_operand(const Step& product, int side, bool transposes,
                                         bool is_a) {
  const EdgePtr& edge = product.inputs[side];
  const Shape stored = edge->shape.last(2);
  const auto batch_of = [](const Shape& shape) { return shape.first(shape.rank() - 2); };
  const Shape batch = batch_of(product.output().shape);
  const Shape batch_strides = broadcast_strides(batch_of(edge->shape), batch);
  for (std::optional<MatrixSource> source : {matrices_before_transpose(edge, stored[0], stored[1]),
                                             {own_matrices(edge, stored[0], stored[1])}}) {
    if (!source) continue;
    Matrices& matrices = source->matrices;
    if (transposes != transposes_operand(product, side)) matrices = transposed(matrices);
    if (matrices.column_stride != 1 && (is_a || matrices.row_stride != 1)) continue;
    const std::vector<std::int64_t> starts = std::exchange(matrices.starts, {});
    for_each_index(
        batch, [&](const Index& i) { matrices.starts.push_back(starts[dot(i, batch_strides)]); });
    return source;
  }
  return std::nullopt;
}

/// The value of a float32 constant whose elements are all the same.
std::optional<float> uniform_value(const Edge& edge) {
  if (!edge.constant) return std::nullopt;
  const std::span<const float> values = edge.constant->data<float>();
  if (std::ranges::count(values, values[0]) != std::ssize(values)) return std::nullopt;
  return values[0];
}

/// An Attention, while it is followed from its second product back to its first.
struct Trace {
  /// A step's input `index`, which broadcasts to the scores, as the Attention's next input.
  std::optional<Matrices> take_input(const Step& step, int index) {
    inputs.push_back(step.inputs[index]);
    const Shape& scores = step.output().shape;
    return as_matrices(scores, broadcast_strides(step.input(index).shape, scores), layout.queries,
                       layout.keys);
  }

  /// What the step does to the scores at its input `side`.
  std::optional<AttentionLayout::ScoreOp> take_score_op(const Step& step, int side) {
    if (step.input(side).dtype != DType::kFloat32 ||
        step.input(side).size() != step.output().size() || is_channels_first(step)) {
      return std::nullopt;
    }
    const int input = static_cast<int>(inputs.size());
    if (step.op == "Softmax" && step.output().shape.back() == layout.keys) {
      return AttentionLayout::Softmax{};
    }
    if (const std::optional<UnaryCall> call = f32::unary_of(step)) return *call;
    if (const std::optional<Binary> function = f32::binary_of(step)) {
      const std::optional<Matrices> operand = take_input(step, 1 - side);
      if (operand) return AttentionLayout::Arithmetic{*function, side, input, *operand};
    } else if (step.op == "SelectV2" ||
               (step.op == "Select" && step.input(0).shape == step.output().shape)) {
      const std::optional<float> filler = uniform_value(step.input(3 - side));
      const std::optional<Matrices> mask = take_input(step, 0);
      if (filler && mask) return AttentionLayout::Masking{side == 2, *filler, input, *mask};
    }
    return std::nullopt;
  }

  AttentionLayout layout;
  std::vector<EdgePtr> inputs;
  std::vector<std::string> ops;
};

/// Ends a trace at the product that makes the scores or, as in Keras, their transposes.
std::optional<Trace> trace_first_product(Trace trace, const EdgePtr& scores) {
  AttentionLayout& layout = trace.layout;
  const Step* product = sole_producer_behind_reshapes(*scores);
  const bool swaps = product != nullptr && product->op == "Transpose";
  if (swaps) {
    const auto source = matrices_before_transpose(scores, layout.queries, layout.keys);
    if (!source || source->matrices !=
                       transposed(own_matrices(scores, layout.keys, layout.queries).matrices)) {
      return std::nullopt;
    }
    product = sole_producer_behind_reshapes(product->input(0));
  }
  const Shape size =
      swaps ? Shape{layout.keys, layout.queries} : Shape{layout.queries, layout.keys};
  if (!is_plain_product(product) || product->output().shape.last(2) != size) return std::nullopt;
  const std::optional<MatrixSource> query = find_operand(*product, swaps ? 1 : 0, swaps, true);
  const std::optional<MatrixSource> key = find_operand(*product, swaps ? 0 : 1, swaps, false);
  if (!query || !key || key->edge->constant) return std::nullopt;
  layout.depth = operand_size(*product, 0)[1];
  layout.query = query->matrices;
  layout.key = key->matrices;
  trace.inputs[0] = query->edge;
  trace.inputs[1] = key->edge;
  trace.ops.insert(trace.ops.begin(), product->op);
  return trace;
}

std::optional<Trace> trace_scores(const Trace& trace, const EdgePtr& scores) {
  const Step* step = sole_producer_behind_reshapes(*scores);
  if (step == nullptr) return std::nullopt;
  if (step->op == "Transpose" || step->has(reference::kMatrixProduct)) {
    const bool normalizes = std::ranges::count(trace.ops, "Softmax") > 0;
    return normalizes ? trace_first_product(trace, scores) : std::nullopt;
  }
  if (trace.layout.score_ops.size() == kMostScoreOps || step->inputs.size() > 3)
    return std::nullopt;
  for (int side = 0; side < std::ssize(step->inputs); ++side) {
    Trace longer = trace;
    const std::optional<AttentionLayout::ScoreOp> op = longer.take_score_op(*step, side);
    if (!op) continue;
    longer.layout.score_ops.insert(longer.layout.score_ops.begin(), *op);
    longer.ops.insert(longer.ops.begin(), step->op);
    if (std::optional<Trace> whole = trace_scores(longer, step->inputs[side])) return whole;
  }
  return std::nullopt;
}

/// A softmax takes over a constant scale before it, as in fold_into_softmax.
void fold_sharpness(Trace& trace) {
  std::vector<AttentionLayout::ScoreOp>& ops = trace.layout.score_ops;
  for (auto op = ops.begin(); op + 1 != ops.end(); ++op) {
    const auto* scaling = std::get_if<AttentionLayout::Arithmetic>(&*op);
    auto* softmax = std::get_if<AttentionLayout::Softmax>(&op[1]);
    if (scaling == nullptr || softmax == nullptr) continue;
    const float operand = scalar_of(*trace.inputs[scaling->input]).value_or(0);
    const bool divides = scaling->function == Binary::kDiv && scaling->side == 0;
    const float sharpness = divides ? 1 / operand : operand;
    if ((divides || scaling->function == Binary::kMul) && is_mild_sharpness(sharpness)) {
      softmax->sharpness = sharpness;
      ops.erase(op);
    }
    return;
  }
}

/// Constant keys or values are left to a plain product, which packs them only once.
std::optional<Patch> fuse_attention(const Step& step, const Target&) {
  if (!is_plain_product(&step) || transposes_operand(step, 0) || step.input(1).constant) {
    return std::nullopt;
  }
  const Shape size = operand_size(step, 0);
  const std::int64_t value_depth = step.output().shape.back();
  if (step.input(0).size() / size[1] != step.output().size() / value_depth) return std::nullopt;
  std::optional<Trace> trace =
      trace_scores({.layout = {.queries = size[0], .keys = size[1], .value_depth = value_depth},
                    .inputs = std::vector<EdgePtr>(3),
                    .ops = {step.op}},
                   step.inputs[0]);
  if (!trace) return std::nullopt;
  fold_sharpness(*trace);
  const MatrixSource value = find_operand(step, 1, false, false).value();
  trace->inputs[2] = value.edge;
  trace->layout.value = value.matrices;
  trace->layout.output = own_matrices(step.outputs[0], size[0], value_depth).matrices;
  Patch patch(step);
  return patch.returning({patch.add({.name = step.name,
                                     .op = "Attention",
                                     .inputs = trace->inputs,
                                     .outputs = step.outputs,
                                     .fusion = {.ops = trace->ops},
                                     .detail = trace->layout})});
}

/// An Attention writes its heads where the Transpose after it would put them.
std::optional<Patch> transpose_attention(const Step& step, const Target&) {
  const Step* attention =
      step.op == "Transpose" ? sole_producer_behind_reshapes(step.input(0)) : nullptr;
  if (attention == nullptr || attention->op != "Attention") return std::nullopt;
  Step fused = *attention;
  auto& layout = std::get<AttentionLayout>(fused.detail);
  const Shape order = transpose_order(step);
  const Shape output_strides = step.output().shape.strides();
  Shape strides = order;
  for (int axis = 0; axis < order.rank(); ++axis) strides[order[axis]] = output_strides[axis];
  const auto output = as_matrices(step.input(0).shape, strides, layout.queries, layout.value_depth);
  if (layout.is_transposed || !output || output->column_stride != 1) return std::nullopt;
  layout.output = *output;
  layout.is_transposed = true;
  fused.outputs = step.outputs;
  return Patch(step).absorbing(step, std::move(fused));
}

constexpr Rewrite kAttentionRewrites[] = {
    {"fuse_attention", Stage::kRecognize, fuse_attention},
    {"transpose_attention", Stage::kRecognize, transpose_attention},
};

}  // namespace

std::span<const Rewrite> attention_rewrites() { return kAttentionRewrites; }

}  // namespace assay::optimized
