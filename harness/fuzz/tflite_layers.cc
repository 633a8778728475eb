// The operators of a random .tflite, each in the dtypes for which LiteRT has a kernel.

#include <numeric>

#include "base/fail.h"
#include "harness/fuzz/odd_shapes.h"
#include "harness/fuzz/tflite_draft.h"

namespace assay::harness::fuzz {
namespace tflite_layers {
namespace {

OutputScale product_scale() { return {.is_product = true}; }
OutputScale scale_of(const TfLiteDraft& draft, int x) { return {draft.quantization(x)}; }

Attribute activation(Random& random) {
  return random.pick({"NONE", "NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"});
}

/// The shape of `x`, which must be a batch of images.
Shape images(const TfLiteDraft& draft, int x) {
  require(draft.shape(x).rank() == 4, "it takes images");
  return draft.shape(x);
}

Attributes window(Random& random) {
  return {{"padding", random.pick({"SAME", "VALID"})},
          {"stride_h", random.pick<std::int64_t>({1, 1, 2, 3})},
          {"stride_w", random.pick<std::int64_t>({1, 1, 2, 3})},
          {"fused_activation_function", activation(random)}};
}

Attributes dilated_window(Random& random) {
  Attributes options = window(random);
  for (const char* name : {"dilation_h_factor", "dilation_w_factor"}) {
    options.set(name, random.pick<std::int64_t>({1, 1, 1, 2, 3}));
  }
  return options;
}

Shape filter_shape(Random& random, std::int64_t first, std::int64_t last) {
  const std::int64_t height = random.pick({1, 1, 2, 3, 3, 5});
  return {first, height, random.one_in(3) ? random.between(1, 4) : height, last};
}

int convolution(TfLiteDraft& draft, int x) {
  const std::int64_t channels = odd_size(draft.random);
  const int filter = draft.weights(filter_shape(draft.random, channels, images(draft, x)[3]), 0);
  const int bias = draft.bias(x, filter, channels);
  return draft.add("CONV_2D", {x, filter, bias}, dilated_window(draft.random), product_scale());
}

int depthwise_convolution(TfLiteDraft& draft, int x) {
  const std::int64_t multiplier = draft.random.pick({1, 1, 1, 2, 3});
  const std::int64_t channels = images(draft, x)[3] * multiplier;
  const int filter = draft.weights(filter_shape(draft.random, 1, channels), 3);
  const int bias = draft.bias(x, filter, channels);
  Attributes options = dilated_window(draft.random);
  options.set("depth_multiplier", multiplier);
  return draft.add("DEPTHWISE_CONV_2D", {x, filter, bias}, options, product_scale());
}

int transposed_convolution(TfLiteDraft& draft, int x) {
  const Shape in = images(draft, x);
  const Shape size = filter_shape(draft.random, odd_size(draft.random), in[3]);
  const Attributes options = window(draft.random);
  const auto extent = [&](int axis, std::string_view stride_name) {
    const auto stride = options.get<std::int64_t>(stride_name);
    const bool is_same = options.get<std::string>("padding") == "SAME";
    return (in[axis] - 1) * stride + (is_same ? stride : size[axis]);
  };
  const int out =
      draft.integers({4}, {in[0], extent(1, "stride_h"), extent(2, "stride_w"), size[0]});
  const int filter = draft.weights(size, 0);
  const int bias = draft.bias(x, filter, size[0]);
  return draft.add("TRANSPOSE_CONV", {out, filter, x, bias}, options, product_scale());
}

int fully_connected(TfLiteDraft& draft, int x) {
  const std::int64_t units = odd_size(draft.random);
  const int weights = draft.weights({units, draft.shape(x).back()}, 0);
  const int bias = draft.random.one_in(4) ? tflite::kAbsent : draft.bias(x, weights, units);
  return draft.add("FULLY_CONNECTED", {x, weights, bias},
                   {{"fused_activation_function", activation(draft.random)},
                    {"keep_num_dims", draft.random.one_in(2)}},
                   product_scale());
}

int batch_matmul(TfLiteDraft& draft, int x) {
  const Shape left = draft.shape(x);
  require(left.rank() >= 2 && draft.dtype() != DType::kUInt8, "there is no such kernel");
  const bool is_transposed = draft.random.one_in(2);
  const std::int64_t columns = odd_size(draft.random);
  const Shape batch = draft.random.one_in(2) ? left.first(left.rank() - 2) : Shape();
  const int y = draft.operand(
      join(batch, is_transposed ? Shape{columns, left.back()} : Shape{left.back(), columns}));
  return draft.add("BATCH_MATMUL", {x, y}, {{"adj_y", is_transposed}}, product_scale());
}

/// `shape`, or one that broadcasts to it.
Shape broadcastable(Random& random, Shape shape) {
  if (random.one_in(2)) return shape;
  for (std::int64_t& size : shape) {
    if (random.one_in(2)) size = 1;
  }
  return shape.last(static_cast<int>(random.between(1, shape.rank())));
}

int arithmetic(TfLiteDraft& draft, int x) {
  const std::string op = draft.random.pick({"ADD", "ADD", "SUB", "MUL"});
  std::vector<int> operands = {x, draft.operand(broadcastable(draft.random, draft.shape(x)))};
  if (draft.random.one_in(3)) std::swap(operands[0], operands[1]);
  Attributes options = {{"fused_activation_function", activation(draft.random)}};
  if (op != "MUL") options.set("pot_scale_int16", false);
  return draft.add(op, operands, options, {.is_product = op == "MUL"});
}

int extreme(TfLiteDraft& draft, int x) {
  const int y = draft.constant(broadcastable(draft.random, draft.shape(x)), draft.quantization(x));
  return draft.add(draft.random.pick({"MAXIMUM", "MINIMUM"}), {x, y}, {}, scale_of(draft, x));
}

int pool(TfLiteDraft& draft, int x) {
  Shape size = filter_shape(draft.random, 1, images(draft, x)[3]);
  if (draft.random.one_in(8)) size = draft.shape(x);
  Attributes options = window(draft.random);
  options.set("filter_height", size[1]);
  options.set("filter_width", size[2]);
  return draft.add(draft.random.pick({"AVERAGE_POOL_2D", "MAX_POOL_2D"}), {x}, options,
                   scale_of(draft, x));
}

int reduction(TfLiteDraft& draft, int x) {
  const int rank = draft.shape(x).rank();
  const Shape axes = rank == 4 && draft.random.one_in(2)
                         ? Shape{1, 2}
                         : Shape{draft.random.between(-rank, rank - 1)};
  const std::string op = draft.random.pick({"MEAN", "MEAN", "SUM", "REDUCE_MAX"});
  const int listed = draft.integers({axes.rank()}, axes);
  return draft.add(op, {x, listed}, {{"keep_dims", rank == 1 || draft.random.one_in(2)}},
                   op == "REDUCE_MAX" ? scale_of(draft, x) : OutputScale());
}

int resize(TfLiteDraft& draft, int x) {
  Random& random = draft.random;
  const Shape in = images(draft, x);
  const int size =
      draft.integers({2}, {random.between(1, 2 * in[1]), random.between(1, 2 * in[2])});
  const std::int64_t mode = random.between(0, 2);
  return draft.add(random.pick({"RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"}), {x, size},
                   {{"align_corners", mode == 1}, {"half_pixel_centers", mode == 2}},
                   scale_of(draft, x));
}

int rectifier(TfLiteDraft& draft, int x) {
  const bool is_wide = draft.dtype() == DType::kInt16;
  const std::string op =
      draft.random.pick({"RELU", "RELU6", "LEAKY_RELU", "PRELU", "HARD_SWISH", "QUANTIZE"});
  if (op == "LEAKY_RELU")
    return draft.add(op, {x}, {{"alpha", draft.random.pick({0.01F, 0.2F, 0.5F})}});
  require(!is_wide || (op != "PRELU" && op != "HARD_SWISH"), "there is no such kernel");
  require(draft.is_quantized() || op != "QUANTIZE", "there is nothing to requantize");
  if (op == "PRELU") return draft.add(op, {x, draft.constant(draft.shape(x).last(1))});
  return draft.add(op, {x});
}

int squashing(TfLiteDraft& draft, int x) {
  // The int16 kernels' first product overflows from a scale of 5.
  require(draft.dtype() != DType::kInt16 || draft.quantization(x).scales[0] < 1,
          "it is too coarse");
  if (draft.random.one_in(3)) return draft.add("TANH", {x}, {}, {draft.unit_range(-1)});
  if (draft.random.one_in(2)) return draft.add("LOGISTIC", {x}, {}, {draft.unit_range(0)});
  // LiteRT's 8-bit kernel aborts if the exponentials sum to 512.
  require(draft.shape(x).back() < 512, "its rows are too long");
  return draft.add("SOFTMAX", {x}, {{"beta", draft.random.pick({1.F, 1.F, .5F, 2.F})}},
                   {draft.unit_range(0)});
}

int concatenation(TfLiteDraft& draft, int x) {
  const std::int64_t axis = draft.random.between(0, draft.shape(x).rank() - 1);
  const Shape shape = draft.shape(x).with(static_cast<int>(axis), odd_size(draft.random));
  // Only the uint8 kernel rescales.
  const bool is_free = draft.dtype() == DType::kUInt8;
  const int y = is_free ? draft.operand(shape) : draft.input(shape, draft.quantization(x));
  return draft.add("CONCATENATION", {x, y}, {{"axis", axis}},
                   is_free ? OutputScale() : scale_of(draft, x));
}

int pad(TfLiteDraft& draft, int x) {
  const int rank = draft.shape(x).rank();
  Shape amounts;
  while (amounts.rank() < 2 * rank) amounts.push_back(draft.random.pick({0, 0, 1, 2}));
  return draft.add("PAD", {x, draft.integers({rank, 2}, amounts)}, {}, scale_of(draft, x));
}

int transposition(TfLiteDraft& draft, int x) {
  Shape order = draft.shape(x);
  std::iota(order.begin(), order.end(), 0);
  for (int axis = 1; axis < order.rank(); ++axis)
    std::swap(order[axis], order[draft.random.between(0, axis)]);
  return draft.add("TRANSPOSE", {x, draft.integers({order.rank()}, order)}, {}, scale_of(draft, x));
}

int reshape(TfLiteDraft& draft, int x) {
  const Shape in = draft.shape(x);
  const Shape out =
      in.rank() == 4 ? Shape{in[0], -1} : Shape{1, in[0], -1, in.rank() > 1 ? in.back() : 1};
  return draft.add("RESHAPE", {x, draft.integers({out.rank()}, out)}, {}, scale_of(draft, x));
}

int strided_slice(TfLiteDraft& draft, int x) {
  const Shape end = draft.shape(x);
  Shape begin, strides;
  for (const std::int64_t size : end) {
    begin.push_back(draft.random.between(0, size / 3));
    strides.push_back(draft.random.pick({1, 1, 2}));
  }
  const auto listed = [&](const Shape& values) { return draft.integers({values.rank()}, values); };
  return draft.add("STRIDED_SLICE", {x, listed(begin), listed(end), listed(strides)}, {},
                   scale_of(draft, x));
}

/// One that is listed twice is drawn twice as often.
constexpr int (*kAll[])(TfLiteDraft&, int) = {convolution,
                                              convolution,
                                              convolution,
                                              depthwise_convolution,
                                              depthwise_convolution,
                                              transposed_convolution,
                                              fully_connected,
                                              fully_connected,
                                              batch_matmul,
                                              arithmetic,
                                              arithmetic,
                                              arithmetic,
                                              extreme,
                                              pool,
                                              pool,
                                              reduction,
                                              resize,
                                              rectifier,
                                              rectifier,
                                              squashing,
                                              concatenation,
                                              pad,
                                              transposition,
                                              reshape,
                                              strided_slice};

}  // namespace
}  // namespace tflite_layers

int add_tflite_layer(TfLiteDraft& draft, int x) {
  return draft.random.pick(tflite_layers::kAll)(draft, x);
}

}  // namespace assay::harness::fuzz
