// Rewrites that turn Dequantize, a convolution or matrix product, and Quantize into one 8-bit step.

#include <algorithm>

#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/quantized_match.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "optimized_kernels/rewrites/stored_weights.h"
#include "reference_kernels/ops/window.h"

namespace assay::optimized {
namespace {

/// The kernels' offsets are 32-bit, and staging may widen an element.
constexpr std::int64_t kMostLayerElements = 1 << 28;

/// A float step that multiplies, and what it would read and write as an 8-bit one.
struct LayerMatch {
  const Step& product;
  QuantizedEdge input;
  const Edge* bias;
  Grid output;
  bool is_hybrid = false;

  std::optional<QuantizedLayer> arithmetic(const StoredWeights& weights, int axis) const {
    if (weights.is_hybrid != is_hybrid || !weights.edge->constant) return std::nullopt;
    return layer_arithmetic(input.grid, weights, axis,
                            weights.edge->size() / weights.edge->shape[axis], bias, output);
  }
  const char* convolution_op() const { return is_hybrid ? "q8.HybridConv2D" : "q8.Conv2D"; }
};

EdgePtr add_layer(Patch& patch, std::string op, const EdgePtr& x, const EdgePtr& weights,
                  Shape shape, QuantizedLayer layer, Attributes attributes = {}) {
  EdgePtr y = patch.add_own(std::move(op), {x, weights}, std::move(shape), std::move(attributes));
  patch.steps.back().detail = std::move(layer);
  return y;
}

/// Gives the layer the product's window, if it has one that is small enough.
bool take_window(const Step& product, QuantizedLayer& layer) {
  const std::optional<ImageWindow> window = image_window(product);
  if (!window) return false;
  const Shape padded = window->padded(product.input(0).shape);
  const std::int64_t channels = std::max(padded[3], product.output().shape[3]);
  layer.strides = {window->rows.stride, window->columns.stride};
  layer.dilations = {window->rows.dilation, window->columns.dilation};
  layer.padding = {window->rows.padding, window->columns.padding};
  return padded.first(3).element_count() <= kMostLayerElements / channels;
}

EdgePtr add_convolution(Patch& patch, const LayerMatch& match) {
  const Step& product = match.product;
  const Edge* filter = before_transpose(product.input(1), {1, 2, 3, 0});
  const auto weights = filter != nullptr ? weights_under(*filter) : std::nullopt;
  auto layer = weights ? match.arithmetic(*weights, 0) : std::nullopt;
  if (!layer || !take_window(product, *layer)) return nullptr;
  if (match.is_hybrid && filter->shape[3] != product.input(0).shape[3]) return nullptr;
  return add_layer(patch, match.convolution_op(),
                   patch.reshape(match.input.edge, product.input(0).shape), weights->edge,
                   product.output().shape, std::move(*layer));
}

EdgePtr add_depthwise(Patch& patch, const LayerMatch& match) {
  const Step& product = match.product;
  const Shape& output = product.output().shape;
  const auto weights = weights_under(before_reshapes(product.input(1)));
  if (!weights || output.rank() != 4 ||
      weights->edge->shape != join(join({1}, product.input(1).shape.first(2)), {output[3]})) {
    return nullptr;
  }
  auto layer = match.arithmetic(*weights, 3);
  if (!layer || !take_window(product, *layer)) return nullptr;
  const EdgePtr x = patch.reshape(match.input.edge, product.input(0).shape);
  if (x->shape[3] > 1 || output[3] == 1) {
    return add_layer(patch, "q8.DepthwiseConv2D", x, weights->edge, output, std::move(*layer));
  }
  const EdgePtr filter = patch.transpose(weights->edge, {3, 1, 2, 0});
  return add_layer(patch, "q8.Conv2D", x, filter, output, std::move(*layer));
}

/// The filter of a convolution of stride 1 that gives, as channels, each of the output pixels
/// between two input pixels of a transposed one.
Tensor subpixel_filter(const StoredWeights& weights, const Shape& strides, const Shape& taps) {
  const Tensor& source = *weights.edge->constant;
  const Shape& shape = source.shape();
  Tensor filter(source.dtype(), {strides[0], strides[1], shape[0], taps[0], taps[1], shape[3]});
  std::fill_n(filter.bytes(), filter.size(), static_cast<std::byte>(weights.grid.zero_point));
  for_each_index(shape.first(3), [&](const Index& i) {
    const Index tap = i.from(1);
    const Index place =
        join(join(tap % strides, {i[0]}), join(taps - tap / strides - Index{1, 1}, {0}));
    filter.copy_from(filter.shape().offset_of(place), source, shape.offset_of(join(i, {0})),
                     shape[3]);
  });
  return filter.reshaped({strides.element_count() * shape[0], taps[0], taps[1], shape[3]});
}

template <class T>
std::vector<T> repeated_whole(const std::vector<T>& values, std::int64_t times) {
  std::vector<T> result;
  for (std::int64_t i = 0; i < times; ++i)
    result.insert(result.end(), values.begin(), values.end());
  return result;
}

EdgePtr add_transposed_convolution(Patch& patch, const LayerMatch& match) {
  const Step& product = match.product;
  const Edge* filter = before_transpose(product.input(1), {1, 2, 0, 3});
  const auto weights = filter != nullptr ? weights_under(*filter) : std::nullopt;
  auto layer = weights ? match.arithmetic(*weights, 0) : std::nullopt;
  if (!layer) return nullptr;
  const reference::Window window = resolve_step(
      product, [](const reference::Operands& in) { return transposed_convolution_window(in, 2); });
  const Shape& strides = window.strides;
  const Shape& output = product.output().shape;
  const Shape ones = {1, 1};
  const Shape taps = (window.size + strides - ones) / strides;
  const Shape skipped = window.pad_before % strides;
  const Shape grid = (output.slice(1, 3) + skipped + strides - ones) / strides;
  const double phases = static_cast<double>(strides[0]) * static_cast<double>(strides[1]);
  const auto is_too_large = [&](double elements) { return elements > kMostLayerElements; };
  if (window.groups != 1 || window.channels_first || window.dilations != ones ||
      is_too_large(phases * static_cast<double>(filter->size())) ||
      is_too_large(phases * static_cast<double>(product.output().size())) ||
      is_too_large(static_cast<double>((grid + taps).element_count()) *
                   static_cast<double>(filter->shape[3]))) {
    return nullptr;
  }

  layer->padding = taps - ones - window.pad_before / strides;
  layer->bias = repeated_whole(layer->bias, strides.element_count());
  layer->multipliers = repeated_whole(layer->multipliers, strides.element_count());
  const EdgePtr cells = add_layer(
      patch, "q8.Conv2D", patch.reshape(match.input.edge, product.input(2).shape),
      patch.constant(subpixel_filter(*weights, strides, taps)),
      {output[0], grid[0], grid[1], strides.element_count() * output[3]}, std::move(*layer));
  const EdgePtr rows = patch.transpose(
      patch.reshape(cells, {output[0] * grid[0], grid[1], strides[0], strides[1] * output[3]}),
      {0, 2, 1, 3});
  EdgePtr image =
      patch.reshape(rows, {output[0], grid[0] * strides[0], grid[1] * strides[1], output[3]});
  if (image->shape == output) return image;
  return patch.slice(image, {0, skipped[0], skipped[1], 0}, output);
}

EdgePtr last_two_swapped(Patch& patch, const EdgePtr& x) {
  Shape order;
  for (int axis = 0; axis < x->shape.rank(); ++axis) order.push_back(axis);
  std::swap(order[order.rank() - 2], order[order.rank() - 1]);
  return patch.transpose(x, order);
}

EdgePtr add_matrix_product(Patch& patch, const LayerMatch& match) {
  const Step& product = match.product;
  const auto weights = weights_under(product.input(1));
  if (!weights || weights->is_hybrid != match.is_hybrid) return nullptr;
  const Shape& b = weights->edge->shape;
  const bool is_turned = transposes_operand(product, 1);
  const std::int64_t columns = product.output().shape.back();
  const std::int64_t depth = b.last(2)[is_turned ? 1 : 0];
  const bool is_one_matrix = weights->edge->constant && weights->edge->size() == columns * depth;
  auto layer = layer_arithmetic(match.input.grid, *weights, b.rank() - (is_turned ? 2 : 1), depth,
                                match.bias, match.output);
  if (!layer || (match.is_hybrid && !is_one_matrix) ||
      std::max(product.input(0).size(), product.output().size()) > kMostLayerElements) {
    return nullptr;
  }

  EdgePtr x = patch.reshape(match.input.edge, product.input(0).shape);
  if (transposes_operand(product, 0)) x = last_two_swapped(patch, x);
  if (!is_one_matrix) {
    return add_layer(patch, "q8.BatchMatMul", x, weights->edge, product.output().shape,
                     std::move(*layer), {{"adj_y", is_turned}});
  }
  const std::int64_t rows = x->size() / depth;
  const EdgePtr filter = is_turned ? weights->edge : last_two_swapped(patch, weights->edge);
  return add_layer(patch, match.convolution_op(), patch.reshape(x, {1, rows, 1, depth}),
                   patch.constant(filter->constant->reshaped({columns, 1, 1, depth})),
                   {1, rows, 1, columns}, std::move(*layer));
}

std::optional<Patch> replace_layer(const Step& last, const LayerMatch& match) {
  const Step& product = match.product;
  if (product.output().size() == 0 || match.input.edge->size() == 0) return std::nullopt;
  Patch patch(last);
  EdgePtr y;
  if (product.op == "Conv2D") y = add_convolution(patch, match);
  if (product.has(reference::kMatrixProduct)) y = add_matrix_product(patch, match);
  if (!match.is_hybrid) {
    if (product.op == "DepthwiseConv2dNative") y = add_depthwise(patch, match);
    if (product.op == "Conv2DBackpropInput") y = add_transposed_convolution(patch, match);
  }
  if (y == nullptr) return std::nullopt;
  return patch.returning({patch.reshape(y, last.output().shape)});
}

/// A convolution or a product between Dequantize and Quantize becomes one step on the stored
/// values.
std::optional<Patch> quantize_layer(const Step& step, const Target&) {
  const std::optional<QuantizedEdge> real = real_under(step);
  const Step* product = real ? sole_producer(*real->edge) : nullptr;
  const Edge* bias = nullptr;
  if (product != nullptr && product->op == "BiasAdd" && is_addition(*product)) {
    bias = &product->input(1);
    product = sole_producer(product->input(0));
  }
  if (product == nullptr || product->inputs.size() < 2 || !are_of_one_builtin(*product, step)) {
    return std::nullopt;
  }
  const int data = product->op == "Conv2DBackpropInput" ? 2 : 0;
  const std::optional<QuantizedEdge> input = stored_under(before_reshapes(product->input(data)));
  if (!input || input->edge->constant) return std::nullopt;
  return replace_layer(step, {*product, *input, bias, real->grid});
}

/// A layer with 8-bit weights rounds its float input to 8 bits in each run.
std::optional<Patch> quantize_hybrid_layer(const Step& step, const Target&) {
  if (step.op != "Conv2D" && !step.has(reference::kMatrixProduct)) return std::nullopt;
  if (step.output().dtype != DType::kFloat32 || step.input(0).constant) return std::nullopt;
  constexpr Grid kSymmetric = {DType::kInt8, 1, 0, -127, 127};
  return replace_layer(step, {step, {step.inputs[0], kSymmetric}, nullptr, kSymmetric, true});
}

/// FULLY_CONNECTED may restore its input's rank before it quantizes.
std::optional<Patch> quantize_before_reshape(const Step& step, const Target&) {
  const Step* reshape =
      step.has(reference::kQuantize) && grid_of(step) ? sole_producer(step.input(0)) : nullptr;
  if (reshape == nullptr || !reshape->has(reference::kReshape)) return std::nullopt;
  Patch patch(step);
  const EdgePtr integers = patch.add(step.op, {reshape->inputs[0]}, step.attributes);
  return patch.returning({patch.reshape(integers, step.output().shape)});
}

constexpr Rewrite kQuantizedLayerRewrites[] = {
    {"quantize_before_reshape", Stage::kPacked, quantize_before_reshape},
    {"quantize_layer", Stage::kPacked, quantize_layer},
    {"quantize_hybrid_layer", Stage::kPacked, quantize_hybrid_layer},
};

}  // namespace

std::span<const Rewrite> quantized_layer_rewrites() { return kQuantizedLayerRewrites; }

}  // namespace assay::optimized
