// Rewrites that spell a composite op as its formula.

#include "base/limits.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "reference_kernels/ops/einsum_spec.h"
#include "reference_kernels/ops/window.h"

namespace assay::optimized {
namespace {

std::optional<Patch> expand_add_n(const Step& step, const Target&) {
  if (step.op != "AddN" || step.output().dtype != DType::kFloat32) return std::nullopt;
  Patch patch(step);
  EdgePtr sum = step.inputs[0];
  for (const EdgePtr& term : std::span(step.inputs).subspan(1)) {
    sum = patch.add("AddV2", {sum, term});
  }
  return patch.returning({sum});
}

/// The estimate that a training step leaves in place of input `old`.
EdgePtr running_estimate(Patch& patch, const Step& step, int old, const EdgePtr& measured) {
  const float share = step.attribute<float>("exponential_avg_factor");
  if (share == 1) return measured;
  return patch.add("AddV2", {patch.add("Mul", {step.inputs[old], patch.scalar(1 - share)}),
                             patch.add("Mul", {measured, patch.scalar(share)})});
}

/// y = (x - mean) * (scale / sqrt(variance + epsilon)) + offset
std::optional<Patch> expand_batch_norm(const Step& step, const Target&) {
  if (!step.has(reference::kBatchNorm)) return std::nullopt;
  const EdgePtr& x = step.inputs[0];
  if (x->dtype != DType::kFloat32 || x->size() == 0) return std::nullopt;

  Patch patch(step);
  const int rank = x->shape.rank();
  const int channel_axis = is_channels_first(step) ? 1 : rank - 1;
  const auto per_channel = [&](const EdgePtr& vector) {
    return patch.reshape(vector, Shape::filled(rank - channel_axis, 1).with(0, vector->size()));
  };
  const auto batch_mean = [&](const EdgePtr& values) {
    Shape axes;
    while (axes.rank() < rank) axes.push_back(axes.rank());
    return patch.add("Mean", {values, patch.integers(axes.without(channel_axis))});
  };
  const bool training = step.attribute<bool>("is_training");
  const EdgePtr mean = training ? batch_mean(x) : step.inputs[3];
  const EdgePtr centred = patch.add("Sub", {x, per_channel(mean)});
  const EdgePtr variance = training ? batch_mean(patch.add("Square", {centred})) : step.inputs[4];
  const EdgePtr spread =
      patch.add("AddV2", {variance, patch.scalar(step.attribute<float>("epsilon"))});
  const EdgePtr gain = patch.add("Mul", {patch.add("Rsqrt", {spread}), step.inputs[1]});
  const EdgePtr y = patch.add(
      "AddV2", {patch.add("Mul", {centred, per_channel(gain)}), per_channel(step.inputs[2])});
  if (!training) return patch.returning({y, mean, variance, mean, variance, patch.scalar(0)});

  const auto count = static_cast<float>(x->shape.without(channel_axis).element_count());
  const EdgePtr unbiased =
      patch.add("Mul", {variance, patch.scalar(count / std::max(count - 1, 1.0f))});
  return patch.returning({y, running_estimate(patch, step, 3, mean),
                          running_estimate(patch, step, 4, unbiased), mean, variance,
                          patch.scalar(0)});
}

/// Transposes `x`, whose axes have the labels `from`, to have the labels `to`.
EdgePtr relabel(Patch& patch, const EdgePtr& x, const Shape& from, const Shape& to) {
  if (from == to) return x;
  Shape order;
  for (const std::int64_t label : to) {
    order.push_back(std::find(from.begin(), from.end(), label) - from.begin());
  }
  return patch.transpose(x, order);
}

/// An Einsum of two inputs, with no diagonal and no broadcast, is a batch of matrix products.
std::optional<Patch> expand_einsum(const Step& step, const Target&) {
  if (step.op != "Einsum" || step.inputs.size() != 2 || !f32::has_float_operands(step)) {
    return std::nullopt;
  }
  const reference::EinsumSpec spec = resolve_step(step, reference::resolve_einsum);
  const auto labels = [&](const Shape& rows, const Shape& columns) {
    return join(join(spec.batch, rows), columns);
  };
  const auto has_just = [&](const Edge& x, const Shape& axes, const Shape& wanted) {
    return std::is_permutation(axes.begin(), axes.end(), wanted.begin(), wanted.end()) &&
           x.shape == spec.sizes_of(axes);
  };
  const Shape result = labels(spec.rows, spec.columns);
  if (!has_just(step.input(0), spec.inputs[0], labels(spec.rows, spec.depth)) ||
      !has_just(step.input(1), spec.inputs[1], labels(spec.depth, spec.columns)) ||
      !has_just(step.output(), spec.output, result)) {
    return std::nullopt;
  }

  Patch patch(step);
  const auto count = [&](const Shape& group) { return spec.sizes_of(group).element_count(); };
  const auto matrices = [&](int input, const Shape& rows, const Shape& columns) {
    return patch.reshape(
        relabel(patch, step.inputs[input], spec.inputs[input], labels(rows, columns)),
        {count(spec.batch), count(rows), count(columns)});
  };
  const EdgePtr product = patch.add(
      "BatchMatMulV2", {matrices(0, spec.rows, spec.depth), matrices(1, spec.depth, spec.columns)});
  return patch.returning(
      {relabel(patch, patch.reshape(product, spec.sizes_of(result)), result, spec.output)});
}

/// One matrix product gives the patch that each pixel adds to the result, with no zero to multiply.
std::optional<Patch> expand_transposed_convolution(const Step& step, const Target&) {
  if (step.op != "Conv2DBackpropInput" || step.output().dtype != DType::kFloat32 ||
      step.output().size() == 0 || step.input(1).size() == 0 || step.input(2).size() == 0) {
    return std::nullopt;
  }
  const reference::Window window = resolve_step(
      step, [](const reference::Operands& in) { return transposed_convolution_window(in, 2); });
  const std::int64_t depth = window.output_channels;
  const std::int64_t pixels = step.input(2).size() / depth;
  const std::int64_t patch_size = step.input(1).size() / depth;
  if (window.groups != 1 || pixels > size_limit() / std::int64_t{sizeof(float)} / patch_size) {
    return std::nullopt;
  }

  Patch patch(step);
  const Shape channels_last = {0, 1, 2, 3};
  const Shape layout = window.channels_first ? Shape{0, 3, 1, 2} : channels_last;
  const EdgePtr image = relabel(patch, step.inputs[2], layout, channels_last);
  const Shape& filter = step.input(1).shape;
  const Shape output = {window.batch, window.input[0], window.input[1], window.input_channels};
  if (window.size == window.strides && window.dilations == Shape{1, 1} &&
      window.pad_before == Shape{0, 0} && window.input == window.output * window.strides) {
    // The patches tile the output, so a row of pixels times a row of the filter is a row of that.
    const EdgePtr rows = patch.add(
        "BatchMatMulV2",
        {patch.reshape(image, {window.batch * window.output[0], 1, window.output[1], depth}),
         patch.reshape(step.inputs[1], {filter[0], filter[1] * filter[2], depth})},
        {{"adj_y", true}});
    return patch.returning({relabel(patch, patch.reshape(rows, output), channels_last, layout)});
  }
  const EdgePtr products = patch.add(
      "MatMul",
      {patch.reshape(image, {pixels, depth}), patch.reshape(step.inputs[1], {patch_size, depth})},
      {{"transpose_b", true}});
  const auto list = [](const Shape& values) { return std::vector(values.begin(), values.end()); };
  const EdgePtr result = patch.add_own(
      "OverlapAdd",
      {patch.reshape(products, join(image->shape.first(3), step.input(1).shape.first(3)))}, output,
      {{"strides", list(window.strides)},
       {"dilations", list(window.dilations)},
       {"padding", list(window.pad_before)}});
  return patch.returning({relabel(patch, result, channels_last, layout)});
}

constexpr Rewrite kExpansionRewrites[] = {
    {"expand_add_n", Stage::kExpand, expand_add_n, {.ops = {"AddN"}}},
    {"expand_batch_norm", Stage::kExpand, expand_batch_norm, {.traits = reference::kBatchNorm}},
    {"expand_einsum", Stage::kExpand, expand_einsum, {.ops = {"Einsum"}}},
    {"expand_transposed_convolution",
     Stage::kExpand,
     expand_transposed_convolution,
     {.ops = {"Conv2DBackpropInput"}}},
};

}  // namespace

std::span<const Rewrite> expansion_rewrites() { return kExpansionRewrites; }

}  // namespace assay::optimized
