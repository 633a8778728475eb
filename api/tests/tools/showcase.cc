// Usage: api_showcase DTYPE GRAPH
// Saves a graph that uses every function of api/ops.h, for test_api.py to run in TensorFlow.

#include <cstdio>

#include "api/ops.h"

namespace {

using namespace assay;
using namespace assay::api;

void add_arithmetic(const Output& a, const Output& b, const Output& any) {
  named("tensors", -(a + b) * a - a / b);
  named("scalars", (1 + a) * 2 - (3 - a) / 4 + 50 / b + 6 * (a - 7) + (b + 8));
  named("extremes", maximum(a, b) - minimum(a, b));
  named("cast", cast(a, DType::kInt64));
  named("is_nan", is_nan(any));
  named("is_finite", is_finite(any));
  named("sums", reduce_sum(a) + reduce_sum(a, {-1}, true) + reduce_sum(b));
  named("means", reduce_mean(a) + reduce_mean(a, {0}));
  named("maxima", reduce_max(a) + reduce_max(a, {0}));
  named("argmax", argmax(a, 1));
  named("moved", pad(concat({transpose(a, {1, 0}), reshape(a, {3, -1})}, 1), {{1, 0}, {0, 2}}));
  named("gather", gather(a, a.builder().constant(Tensor::of<int>({2}, {2, 0})), 1));
  named("matmul", matmul(a, a, true, false));
  named("batch_matmul", matmul(a, b, false, true));
  named("cumsum",
        call("Cumsum", {a, a.builder().constant(Tensor::scalar(1))}, {{"reverse", true}}));
}

void add_network(const Output& a, const Output& image, const Output& filter,
                 const Output& channel) {
  named("functions", exp(a / 8) + log(a * a) + sqrt(a * a) + rsqrt(a * a));
  named("activations", relu(a) + relu6(a) + sigmoid(a) + tanh(a) + softmax(a));
  named("conv2d", conv2d(image, filter, {.strides = {2, 1}, .padding = Padding::kSame}));
  named("dilated", conv2d(image, filter, {.dilations = {1, 2}}));
  named("depthwise", depthwise_conv2d(image, filter, {.strides = {2, 2}}));
  named("max_pool", max_pool(image, {2, 3}, {1, 2}));
  named("avg_pool", avg_pool(image, {3, 2}, {2, 1}, Padding::kSame));
  named("bias_add", bias_add(image, channel));
  named("batch_norm", batch_norm(image, channel, channel + 1, channel + 2, channel * channel, 0.5));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const DType dtype = parse_dtype(argv[1]).value_or(DType::kInvalid);
  GraphBuilder graph;
  const Output a = graph.placeholder("a", dtype, {2, 3});
  add_arithmetic(a, graph.placeholder("b", dtype), graph.placeholder("any", dtype, {-1}));
  if (kFloats.has(dtype)) {
    add_network(a, graph.placeholder("image", dtype, {-1, 6, 7, 3}),
                graph.placeholder("filter", dtype, {2, 3, 3, 2}),
                graph.placeholder("channel", dtype, {3}));
  }
  graph.save(argv[2]);
  return 0;
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
