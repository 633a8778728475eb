#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

#include "api/graph_builder.h"

// Each function adds a node to the graph of its operands, and means what TensorFlow's op means.
namespace assay::api {

/// A number that takes the dtype of the tensor beside it. An integer dtype must hold it exactly.
struct Scalar {
  // NOLINTBEGIN(google-explicit-constructor)
  Scalar(std::signed_integral auto number) : value(Tensor::scalar<std::int64_t>(number)) {}
  Scalar(std::unsigned_integral auto number) : value(Tensor::scalar<std::uint64_t>(number)) {}
  Scalar(std::floating_point auto number) : value(Tensor::scalar<double>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  Tensor value;
};

/// A constant in the graph of `like`, of its dtype.
Output constant_like(const Output& like, const Scalar& number);
/// The first output of GraphBuilder::call(), for an op with at least one input.
Output call(std::string op, const std::vector<Output>& inputs, Attributes attributes = {});
/// The same values under a name, by which a saved graph can be fetched.
Output named(std::string name, const Output& x);

Output operator+(const Output& x, const Output& y);
Output operator-(const Output& x, const Output& y);
Output operator*(const Output& x, const Output& y);
/// Integers are truncated, as in C++.
Output operator/(const Output& x, const Output& y);
Output operator-(const Output& x);

inline Output operator+(const Output& x, const Scalar& y) { return x + constant_like(x, y); }
inline Output operator-(const Output& x, const Scalar& y) { return x - constant_like(x, y); }
inline Output operator*(const Output& x, const Scalar& y) { return x * constant_like(x, y); }
inline Output operator/(const Output& x, const Scalar& y) { return x / constant_like(x, y); }
inline Output operator+(const Scalar& x, const Output& y) { return constant_like(y, x) + y; }
inline Output operator-(const Scalar& x, const Output& y) { return constant_like(y, x) - y; }
inline Output operator*(const Scalar& x, const Output& y) { return constant_like(y, x) * y; }
inline Output operator/(const Scalar& x, const Output& y) { return constant_like(y, x) / y; }

Output maximum(const Output& x, const Output& y);
Output minimum(const Output& x, const Output& y);
Output exp(const Output& x);
Output log(const Output& x);
Output sqrt(const Output& x);
Output rsqrt(const Output& x);
Output cast(const Output& x, DType dtype);
Output is_nan(const Output& x);
Output is_finite(const Output& x);

/// Axes or sizes.
using Integers = std::vector<std::int64_t>;

/// With no axes given, these reduce all of them.
Output reduce_sum(const Output& x);
Output reduce_mean(const Output& x);
Output reduce_max(const Output& x);
Output reduce_sum(const Output& x, const Integers& axes, bool keep_dims = false);
Output reduce_mean(const Output& x, const Integers& axes, bool keep_dims = false);
Output reduce_max(const Output& x, const Integers& axes, bool keep_dims = false);
Output argmax(const Output& x, int axis);

/// One size may be -1.
Output reshape(const Output& x, const Integers& sizes);
Output transpose(const Output& x, const Integers& permutation);
Output concat(std::vector<Output> parts, int axis);
/// Zeros before and after each axis.
Output pad(const Output& x, const std::vector<std::array<std::int64_t, 2>>& amounts);
Output gather(const Output& x, const Output& indices, int axis = 0);

Output relu(const Output& x);
Output relu6(const Output& x);
Output sigmoid(const Output& x);
Output tanh(const Output& x);
Output softmax(const Output& x);

/// Over the last two axes; the others broadcast.
Output matmul(const Output& a, const Output& b, bool transpose_a = false, bool transpose_b = false);
Output bias_add(const Output& x, const Output& bias);

enum class Padding { kValid, kSame };
/// A height and a width.
using Extent = std::array<std::int64_t, 2>;

struct ConvolutionOptions {
  Extent strides = {1, 1};
  Padding padding = Padding::kValid;
  Extent dilations = {1, 1};
};

// Images are NHWC, and filters HWIO.
Output conv2d(const Output& x, const Output& filter, const ConvolutionOptions& options = {});
Output depthwise_conv2d(const Output& x, const Output& filter,
                        const ConvolutionOptions& options = {});
Output max_pool(const Output& x, Extent window, Extent strides, Padding padding = Padding::kValid);
Output avg_pool(const Output& x, Extent window, Extent strides, Padding padding = Padding::kValid);
/// For inference, over the last axis.
Output batch_norm(const Output& x, const Output& scale, const Output& offset, const Output& mean,
                  const Output& variance, double epsilon = 1e-3);

}  // namespace assay::api
