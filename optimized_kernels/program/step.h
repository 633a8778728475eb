#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/graph.h"
#include "optimized_kernels/microkernels/functions.h"
#include "optimized_kernels/program/attention_layout.h"
#include "optimized_kernels/program/grid.h"
#include "reference_kernels/table/traits.h"

namespace assay::optimized {

struct Step;

/// What would show if a tensor had errors that are small only beside its larger elements.
enum class Exactness : std::uint8_t {
  kNone,
  kZeros,   ///< Its zeros may reach a result.
  kValues,  ///< It may reach a threshold, a root, a logarithm or a divisor.
};

/// A tensor of known dtype and shape: a feed, a constant, or the output of a step.
struct Edge {
  std::string name;
  DType dtype;
  Shape shape;
  std::optional<Tensor> constant;
  Step* producer = nullptr;
  /// How many operands and results of the program this is.
  int uses = 0;
  /// Set before the last stage of rewrites.
  Exactness exactness = Exactness::kNone;

  std::int64_t size() const { return shape.element_count(); }
};
using EdgePtr = std::shared_ptr<Edge>;

EdgePtr make_constant(std::string name, Tensor value);

/// What a convolution or a matrix product goes on to do with its sums, in this order.
struct Fusion {
  std::optional<int> bias;      ///< The input that holds a number for each column.
  std::optional<int> residual;  ///< The input, of the output's shape, to add.
  std::optional<UnaryCall> activation;
  /// The ops that these stand for.
  std::vector<std::string> ops;
};

/// One elementwise op of a chain.
struct Link {
  /// An input of the step, or the result of an earlier link.
  struct Operand {
    bool is_link = false;
    int index = 0;
  };

  std::variant<UnaryCall, Binary> function;
  std::vector<Operand> operands;
};
inline constexpr std::size_t kMostLinks = 16;

/// Of the op Chain, whose output is the result of the last link.
struct ChainLinks {
  std::vector<Link> links;
};

/// Of an op that runs several steps together, such as StreamedDepthwise.
struct Parts {
  std::vector<Step> steps;
};

/// Of a convolution that may use Winograd's transform.
struct WinogradAllowed {
  /// If so, an image in which a window may sum to exactly zero gets the direct product.
  bool keeps_zeros = false;
};

/// Of q8.Conv2D, q8.DepthwiseConv2D, q8.BatchMatMul and q8.HybridConv2D. The weights are input 1: a
/// convolution's as [output, height, width, input], and a depthwise one's as [1, height, width,
/// output].
struct QuantizedLayer {
  Grid input;
  Grid weights;  ///< Its scale is not used.
  Grid output;
  /// For each column, what a sum and the bias are multiplied by to give output steps.
  std::vector<float> multipliers;
  std::vector<std::int32_t> bias;
  Shape strides = {1, 1};
  Shape dilations = {1, 1};
  Shape padding = {0, 0};  ///< Before the image.

  /// An elementwise step that it goes on to apply to its output, which is operand `side` there.
  struct Link {
    std::shared_ptr<const Step> step;
    int side = 0;
    std::optional<int> other;  ///< The layer's input that is the other operand.

    bool operator==(const Link&) const = default;
  };
  std::vector<Link> tail;

  bool operator==(const QuantizedLayer&) const = default;
};

/// One op of a program. Its operands are valid, and it has exactly the attributes of its op.
struct Step {
  std::string name;
  std::string op;
  Attributes attributes;
  /// The op's own inputs, then those that `fusion` refers to.
  std::vector<EdgePtr> inputs;
  std::vector<EdgePtr> outputs;
  /// Of the op's row in the reference. The runtime's own ops have none.
  reference::Traits traits = reference::kNoTraits;
  Fusion fusion;
  /// What a rewrite tells the operator, where attributes will not do.
  std::variant<std::monostate, AttentionLayout, ChainLinks, Parts, WinogradAllowed, Grids,
               QuantizedLayer>
      detail;

  /// Whether it has any of them.
  bool has(reference::Traits wanted) const { return (traits & wanted) != 0; }
  const Edge& input(int index) const { return *inputs[index]; }
  const Edge& output(int index = 0) const { return *outputs[index]; }
  template <class T>
  const T& attribute(std::string_view key) const {
    return attributes.get<T>(key);
  }
};

/// `node "conv1" (Conv2D)`, as errors name it.
std::string describe(const Step& step);

/// "Conv2D+BiasAdd+Relu": its op, and those that are fused into it.
std::string fused_name(const Step& step);

/// Whether the step works on an image whose channels come before its rows.
bool is_channels_first(const Step& step);

}  // namespace assay::optimized
