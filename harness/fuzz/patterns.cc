#include "harness/fuzz/patterns.h"

#include "base/fail.h"
#include "graph/convert.h"
#include "harness/fuzz/pattern_parts.h"

// Operands are drawn inside braces, where the order of evaluation is fixed, or a statement apart.
namespace assay::harness::fuzz {
namespace {

using Ints = std::vector<std::int64_t>;

Wire gelu(Draft& d, const Wire& x) {
  Wire curve;
  if (d.random.one_in(2)) {
    curve = d.add("Erf", {d.random.one_in(2) ? d.add("RealDiv", {x, d.scalar(1.4142135F)})
                                             : d.add("Mul", {x, d.scalar(0.70710677F)})});
  } else {
    const Wire cube = d.add("Mul", {d.scalar(0.044715F), d.add("Pow", {x, d.scalar(3)})});
    curve = d.add("Tanh", {d.add("Mul", {d.scalar(0.7978846F), d.add("AddV2", {x, cube})})});
  }
  const Wire gate = commuted(d, "AddV2", d.scalar(1), curve);
  if (d.random.one_in(2)) return commuted(d, "Mul", d.add("Mul", {d.scalar(0.5), x}), gate);
  return commuted(d, "Mul", x, d.add("Mul", {d.scalar(0.5), gate}));
}

Wire activation(Draft& d, const Wire& x) {
  switch (d.random.between(0, 8)) {
    case 0:
      return gelu(d, x);
    case 1:
      return commuted(d, "Mul", x, d.add("Sigmoid", {x}));
    case 2:  // Hard swish.
      return d.add("Mul", {d.add("Mul", {x, d.add("Relu6", {d.add("AddV2", {x, d.scalar(3)})})}),
                           d.scalar(1.0F / 6)});
    case 3:
      return d.add("Maximum", {d.add("Minimum", {x, d.weights({}, -1, 6)}), d.weights({})});
    case 4:
      return d.add("LeakyRelu", {x}, {{"alpha", d.random.pick({0.2F, 0.0F, -0.5F, 1.5F})}});
    default:
      return d.add(d.random.pick({"Relu", "Relu", "Relu6", "Relu6", "Tanh", "Sigmoid", "Elu"}),
                   {x});
  }
}

Wire batch_norm(Draft& d, const Wire& x, const std::string& format) {
  const Shape channels = {format == "NCHW" ? x.shape()[1] : x.shape().back()};
  return d.add("FusedBatchNormV3",
               {x, d.weights(channels), d.weights(channels), d.weights(channels),
                d.weights(channels, 0.1, 2)},
               {{"is_training", false}, {"epsilon", 1e-3F}, {"data_format", format}});
}

/// What follows a convolution or a product: scale, bias, batch norm, residual and activation.
Wire epilogue(Draft& d, Wire y, const std::string& format = "NHWC") {
  Random& random = d.random;
  require(y.rank() >= 2, "it has no channels");
  const Shape channels = {format == "NCHW" ? y.shape()[1] : y.shape().back()};
  const auto per_channel = [&] {
    if (random.one_in(4)) return d.weights(narrowed(d, y.shape()));
    return d.weights(format == "NCHW" ? join(channels, {1, 1}) : channels);
  };
  if (random.one_in(4)) y = commuted(d, "Mul", y, per_channel());
  if (random.one_in(2)) y = d.add("BiasAdd", {y, d.weights(channels)}, {{"data_format", format}});
  if (random.one_in(4) && y.rank() == 4) y = batch_norm(d, y, format);
  if (random.one_in(4)) {
    const Wire operand = per_channel();
    y = commuted(d, random.pick({"AddV2", "Sub", "Mul", "RealDiv"}), y, operand);
  }
  if (random.one_in(5)) y = activation(d, y);
  if (random.one_in(3)) y = commuted(d, "AddV2", y, d.peer_of(y));
  return random.one_in(2) ? activation(d, y) : y;
}

/// The values for height and width, between those for batch and channels or after them.
Ints in_format(const std::string& format, const Ints& spatial, std::int64_t other) {
  const std::size_t width = spatial.size() / 2;
  Ints all = spatial;
  all.insert(format == "NCHW" ? all.begin() : all.end(), width, other);
  all.insert(all.begin(), width, other);
  return all;
}

Ints draw_integers(Draft& d, std::size_t count, std::int64_t low, std::int64_t high) {
  Ints values(count);
  for (std::int64_t& value : values) value = d.random.between(low, high);
  return values;
}

Wire maybe_padded_image(Draft& d, const Wire& x, const std::string& format) {
  Wire image = with_rank(d, x, 4);
  if (!d.random.one_in(4)) return image;
  const Ints amounts = d.random.one_in(8) ? draw_integers(d, 8, 0, 1)
                                          : in_format(format, draw_integers(d, 4, 0, 2), 0);
  return d.add("Pad", {image, d.constant(from_vector(DType::kInt32, {4, 2}, amounts))});
}

/// Now and then makes the window as long as the image along one axis.
void maybe_span_image(Draft& d, const Shape& image, Ints& window) {
  if (!d.random.one_in(10)) return;
  const auto axis = static_cast<int>(d.random.between(0, 1));
  window[axis] = image[axis];
}

Wire convolution(Draft& d, const Wire& x) {
  Random& random = d.random;
  const std::string format = random.one_in(8) ? "NCHW" : "NHWC";
  const Wire image = maybe_padded_image(d, x, format);
  const std::int64_t channels = image.shape()[format == "NCHW" ? 1 : 3];
  const bool is_depthwise = random.one_in(3);

  const std::int64_t side = random.pick({1, 1, 3, 3, 3, 5});
  Ints window = random.one_in(3) ? draw_integers(d, 2, 1, 4) : Ints{side, side};
  maybe_span_image(d, image.shape().from(format == "NCHW" ? 2 : 1), window);
  Ints strides = draw_integers(d, 2, 1, random.pick({1, 2, 3}));
  if (is_depthwise || random.one_in(2)) strides[1] = strides[0];
  const bool is_dilated = strides == Ints{1, 1} && random.one_in(4);
  const std::string padding = random.pick({"SAME", "SAME", "VALID", "VALID", "EXPLICIT"});
  Attributes attributes = {
      {"strides", in_format(format, strides, 1)},
      {"dilations", in_format(format, draw_integers(d, 2, 1, is_dilated ? 3 : 1), 1)},
      {"padding", padding},
      {"data_format", format}};
  if (padding == "EXPLICIT") {
    attributes.set("explicit_paddings", in_format(format, draw_integers(d, 4, 0, 2), 0));
  }
  const std::int64_t groups = !is_depthwise && channels % 2 == 0 && random.one_in(6) ? 2 : 1;
  const std::int64_t outputs = is_depthwise ? random.pick({1, 1, 1, 2, 3}) : groups * d.odd_size();
  const Wire filter = d.weights({window[0], window[1], channels / groups, outputs});
  return epilogue(
      d, d.add(is_depthwise ? "DepthwiseConv2dNative" : "Conv2D", {image, filter}, attributes),
      format);
}

Wire transposed_convolution(Draft& d, const Wire& x) {
  const Wire image = with_rank(d, x, 4);
  const Ints strides = draw_integers(d, 2, 1, 2);
  const Ints window = draw_integers(d, 2, 1, 4);
  const Shape& from = image.shape();
  const Shape to = {from[0], from[1] * strides[0], from[2] * strides[1], d.odd_size()};
  return epilogue(d,
                  d.add("Conv2DBackpropInput",
                        {d.integers(to), d.weights({window[0], window[1], to[3], from[3]}), image},
                        {{"strides", in_format("NHWC", strides, 1)}, {"padding", "SAME"}}));
}

Wire pool(Draft& d, const Wire& x) {
  const Wire image = maybe_padded_image(d, x, "NHWC");
  Ints window = draw_integers(d, 2, 1, 3);
  maybe_span_image(d, image.shape().from(1), window);
  const Attributes attributes = {{"ksize", in_format("NHWC", window, 1)},
                                 {"strides", in_format("NHWC", draw_integers(d, 2, 1, 3), 1)},
                                 {"padding", d.random.pick({"SAME", "VALID"})}};
  return d.add(d.random.pick({"MaxPool", "AvgPool"}), {image}, attributes);
}

Wire matrix_product(Draft& d, const Wire& x) {
  const bool is_batched = d.random.one_in(2);
  const Wire a = with_rank(d, x, is_batched ? std::max(x.rank(), 3) : 2);
  const bool flip_a = d.random.one_in(4);
  const bool flip_b = d.random.one_in(3);
  const std::int64_t depth = a.shape()[a.rank() - (flip_a ? 2 : 1)];
  const std::int64_t columns = d.odd_size();
  const Shape shape = join(narrowed(d, a.shape().first(a.rank() - 2)),
                           flip_b ? Shape{columns, depth} : Shape{depth, columns});
  const Wire b = d.random.one_in(4) ? d.input(DType::kFloat32, shape) : d.weights(shape);
  return epilogue(
      d, is_batched ? d.add("BatchMatMulV2", {a, b}, {{"adj_x", flip_a}, {"adj_y", flip_b}})
                    : d.add("MatMul", {a, b}, {{"transpose_a", flip_a}, {"transpose_b", flip_b}}));
}

/// Each axis of `x` is kept, shared with the other operand as a batch, or summed with it.
Wire einsum(Draft& d, const Wire& x) {
  std::map<char, std::int64_t> sizes = {{'z', d.odd_size()}};
  std::string left;
  std::string right = "z";
  std::string result = "z";
  const auto insert = [&](std::string& labels, char label) {
    labels.insert(labels.begin() + d.random.between(0, std::ssize(labels)), label);
  };
  for (const std::int64_t size : x.shape()) {
    const char label = static_cast<char>('a' + left.size());
    left += label;
    sizes[label] = size;
    const std::int64_t role = d.random.between(0, 2);
    if (role != 0) insert(right, label);
    if (role != 2) insert(result, label);
  }
  Shape shape;
  for (const char label : right) shape.push_back(sizes[label]);
  const Wire y =
      d.add("Einsum", {x, d.weights(shape)}, {{"equation", left + "," + right + "->" + result}});
  return y.rank() >= 2 ? epilogue(d, y) : y;
}

Wire layer_norm(Draft& d, const Wire& x) {
  require(x.rank() > 0, "it has no axis");
  const Wire axes = d.integers({d.random.one_in(5) ? d.random.between(0, x.rank() - 1) : -1});
  const auto mean_of = [&](const Wire& values) {
    return d.add("Mean", {values, axes}, {{"keep_dims", true}});
  };
  const Wire gamma = d.weights(x.shape().last(1));
  const Wire beta = d.weights(x.shape().last(1));
  const Wire mean = mean_of(x);
  const auto scale_for = [&](const Wire& squares) {
    return d.add("Rsqrt",
                 {d.add("AddV2", {mean_of(squares), d.scalar(d.random.pick({1e-3F, 1e-6F}))})});
  };
  if (d.random.one_in(2)) {  // As tf.nn.moments and tf.nn.batch_normalization spell it.
    const Wire squares = d.add("SquaredDifference", {x, d.add("StopGradient", {mean})});
    const Wire gain = d.add("Mul", {scale_for(squares), gamma});
    return d.add("AddV2",
                 {d.add("Mul", {x, gain}), d.add("Sub", {beta, d.add("Mul", {mean, gain})})});
  }
  const Wire centred = d.add("Sub", {x, mean});
  const Wire normal = d.add("Mul", {centred, scale_for(d.add("Square", {centred}))});
  return d.add("AddV2", {d.add("Mul", {normal, gamma}), beta});
}

Wire elementwise_chain(Draft& d, const Wire& x) {
  Wire y = x;
  for (std::int64_t left = d.random.between(1, 4); left > 0; --left) {
    if (d.random.one_in(3)) {
      y = d.add(d.random.pick({"Abs", "Neg", "Square", "Exp", "Log", "Sqrt", "Rsqrt", "Reciprocal",
                               "Floor", "Erf", "Softplus", "Softsign", "Selu", "Sigmoid", "Tanh"}),
                {y});
      continue;
    }
    const Wire other = d.random.one_in(3) ? d.peer_of(y) : d.weights(narrowed(d, y.shape()), -2, 2);
    y = commuted(d,
                 d.random.pick({"AddV2", "AddV2", "Sub", "Mul", "Mul", "RealDiv", "Maximum",
                                "Minimum", "SquaredDifference"}),
                 y, other);
  }
  return y;
}

Wire transposes(Draft& d, const Wire& x) {
  Wire y = d.add("Transpose", {x, d.integers(shuffled_axes(d, x.rank()))});
  if (d.random.one_in(2)) return y;
  if (d.random.one_in(2)) y = activation(d, y);
  return d.add("Transpose", {y, d.integers(shuffled_axes(d, x.rank()))});
}

Wire reduction(Draft& d, const Wire& x) {
  if (d.random.one_in(3)) return d.add(d.random.pick({"Softmax", "LogSoftmax"}), {x});
  const Shape axes = shuffled_axes(d, x.rank());
  const Wire chosen = d.integers(axes.first(std::min(x.rank(), d.random.pick({1, 1, 2, 3}))));
  const bool keeps_axes = d.random.one_in(2);
  const Wire y = d.add(d.random.pick({"Sum", "Mean", "Mean", "Max", "Min"}), {x, chosen},
                       {{"keep_dims", keeps_axes}});
  // Squeeze and excitation.
  return keeps_axes && d.random.one_in(2) ? commuted(d, "Mul", x, activation(d, y)) : y;
}

Wire slice_and_join(Draft& d, const Wire& x) {
  require(x.rank() > 0, "it has no axis");
  Shape begin, end, strides;
  for (const std::int64_t size : x.shape()) {
    const bool is_whole = d.random.one_in(2);
    begin.push_back(is_whole ? 0 : d.random.between(0, size / 2));
    end.push_back(is_whole ? size : d.random.between((size + 2) / 2, size + 1));
    strides.push_back(is_whole ? 1 : d.random.pick({1, 1, 2, 3, -1}));
    if (strides.back() < 0) std::swap(begin[begin.rank() - 1], end[end.rank() - 1]);
  }
  Wire y = d.add("StridedSlice", {x, d.integers(begin), d.integers(end), d.integers(strides)});
  if (d.random.one_in(2)) return y;
  const auto axis = static_cast<int>(d.random.between(0, y.rank() - 1));
  const Wire other =
      d.random.one_in(2) ? d.peer_of(y) : d.input(y.dtype(), y.shape().with(axis, d.odd_size()));
  return d.add("ConcatV2", {y, other, d.constant(Tensor::scalar(axis))});
}

constexpr Wire (*kPatterns[])(Draft&, const Wire&) = {
    convolution,
    convolution,
    convolution,
    convolution,
    matrix_product,
    matrix_product,
    transposed_convolution,
    pool,
    einsum,
    layer_norm,
    activation,
    elementwise_chain,
    elementwise_chain,
    transposes,
    reduction,
    slice_and_join,
    add_simplifiable,
    add_simplifiable,
};

}  // namespace

Wire add_pattern(Draft& draft, const Wire& x) { return draft.random.pick(kPatterns)(draft, x); }

}  // namespace assay::harness::fuzz
