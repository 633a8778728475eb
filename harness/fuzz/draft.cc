#include "harness/fuzz/draft.h"

#include <cmath>

#include "graph/convert.h"
#include "graph/float_format.h"
#include "graph/prune.h"
#include "harness/fuzz/acceptance.h"
#include "harness/inspect/op_uses.h"
#include "harness/minimize/trial.h"
#include "reference_kernels/table/evaluate.h"

namespace assay::harness::fuzz {
namespace {

constexpr double kSpecialValues[] = {0,  -0.0, 1,   -1,   0.5,  -2.5,  6,        20,        -20,
                                     89, -104, 1e4, -1e4, 1e-8, 1e-40, INFINITY, -INFINITY, NAN};

/// TensorFlow leaves it to the machine what becomes of a float that the integer cannot hold.
void check_cast_is_defined(const Tensor& from, DType to) {
  if (!kInexact.has(from.dtype()) || !kIntegers.has(to)) return;
  for (const double x : to_vector<double>(from)) {
    require(x < 100 && x >= (kSigned.has(to) ? -100 : 0), "the cast may overflow");
  }
}

/// Relu(-0) or max(0, -0) may be either zero, and these ops would turn that into a difference.
void check_no_zero_sign_shows(const reference::BoundNode& node, const std::vector<Wire>& inputs) {
  for (const int position : {0, 1}) {
    const bool shows =
        node.has(position == 0 ? reference::kShowsZeroSign0 : reference::kShowsZeroSign1);
    if (!shows || inputs[position].source != Wire::Source::kComputed) continue;
    for (const double x : to_vector<double>(inputs[position].value)) {
      require(x != 0, "the sign of a computed zero would show");
    }
  }
}

/// Whether a sum overflows partway depends on its order, which the allowance does not model.
void check_sums_stay_in_range(const std::vector<Wire>& inputs) {
  for (const Wire& input : inputs) {
    if (!kInexact.has(input.dtype())) continue;
    const double limit = std::sqrt(float_format(input.dtype()).largest / 16);
    for (const double x : magnitudes(input.value)) {
      require(!std::isfinite(x) || x < limit, "a sum may overflow partway");
    }
  }
}

void check_output_shapes(const reference::BoundNode& node, const std::vector<Wire>& inputs) {
  std::vector<Shape> shapes;
  for (const Wire& input : inputs) shapes.push_back(input.shape());
  const auto value_of = [&](int i) {
    return inputs[i].source == Wire::Source::kComputed ? nullptr : &inputs[i].value;
  };
  for (const auto& shape : infer_shapes(reference::StaticOperands(node, shapes, value_of))) {
    require(!shape || shape->element_count() <= kMostElements, "it is too large");
    for (const Wire& input : inputs) {
      require(shape || input.source != Wire::Source::kComputed, "rounding may change its shape");
    }
  }
}

void check_in_scope(const Scope& scope, const Node& node, const std::vector<Wire>& inputs,
                    const Wire& output) {
  backends::ListedGraph graph;
  const auto list = [&](const Wire& wire) {
    return graph.add({.dtype = wire.dtype(),
                      .shape = wire.shape(),
                      .is_constant = wire.source == Wire::Source::kConstant});
  };
  backends::ListedNode listed{
      .op = node.op, .attributes = node.attributes, .outputs = {list(output)}};
  for (const Wire& input : inputs) listed.inputs.push_back(list(input));
  require(!scope.find_outside(describe_use(graph, listed)), "it is out of scope");
}

}  // namespace

Draft::Draft(Random& random, Scope scope)
    : random(random), scope(std::move(scope)), has_special_values_(random.one_in(4)) {}

Shape Draft::odd_shape(int rank) {
  Shape shape = fuzz::odd_shape(random, rank);
  if (rank > 0 && random.one_in(60)) shape[random.between(0, rank - 1)] = 0;
  return shape;
}

Tensor Draft::random_values(DType dtype, const Shape& shape, double low, double high,
                            bool special) {
  require(shape.element_count() <= kMostElements, "it is too large");
  Tensor values = random.tensor(dtype, shape, kUnsigned.has(dtype) ? 0 : low, high);
  if (!special || !kFloats.has(dtype) || values.size() == 0) return values;
  for (std::int64_t left = random.between(1, 4); left > 0; --left) {
    const Tensor value = convert(Tensor::scalar(random.pick(kSpecialValues)), dtype);
    values.copy_from(random.between(0, values.size() - 1), value, 0);
  }
  return values;
}

Wire Draft::add_placeholder(Tensor value) {
  const std::string name = fmt::format("input{}", nodes_.size());
  nodes_.push_back(
      {.name = name,
       .op = "Placeholder",
       .attributes = {{"dtype", value.dtype()}, {"shape", PartialShape(value.shape())}}});
  return inputs_.emplace_back(Wire{{name}, std::move(value), Wire::Source::kInput});
}

Wire Draft::input(DType dtype, const Shape& shape) {
  const double high = kIntegers.has(dtype) ? random.pick({3, 100}) : random.pick({1, 1, 3, 10});
  const double low = random.one_in(5) ? high / 16 : -high;
  return add_placeholder(random_values(dtype, shape, low, high, has_special_values_));
}

Wire Draft::weights(const Shape& shape, double low, double high, DType dtype) {
  Tensor values = random_values(dtype, shape, low, high, has_special_values_ && random.one_in(6));
  return random.one_in(8) ? add_placeholder(std::move(values)) : constant(std::move(values));
}

Wire Draft::constant(Tensor value) {
  const std::string name = fmt::format("const{}", nodes_.size());
  nodes_.push_back(
      {.name = name, .op = "Const", .attributes = {{"dtype", value.dtype()}, {"value", value}}});
  return {{name}, std::move(value), Wire::Source::kConstant};
}

Wire Draft::integers(const Shape& values) {
  return constant(
      from_vector(DType::kInt32, {values.rank()}, std::vector(values.begin(), values.end())));
}

Wire Draft::peer_of(const Wire& x) {
  std::vector<const Wire*> peers;
  for (const std::vector<Wire>* wires : {&inputs_, &results_}) {
    for (const Wire& wire : *wires) {
      if (wire.dtype() == x.dtype() && wire.shape() == x.shape()) peers.push_back(&wire);
    }
  }
  return peers.empty() || random.one_in(2) ? input(x.dtype(), x.shape()) : *random.pick(peers);
}

std::vector<Wire> Draft::add_all(std::string op, const std::vector<Wire>& inputs,
                                 Attributes attributes) {
  require(scope.has_op(op), "it is out of scope");
  Node node{.name = fmt::format("{}_{}", op, nodes_.size()),
            .op = op,
            .attributes = std::move(attributes)};
  std::vector<DType> dtypes;
  std::vector<reference::Value> values;
  for (const Wire& input : inputs) {
    node.inputs.push_back(input.name);
    dtypes.push_back(input.dtype());
    values.emplace_back(input.value);
  }
  const reference::BoundNode bound = reference::bind_node(std::move(node), std::move(dtypes));
  if (bound.has(reference::kConversion))
    check_cast_is_defined(inputs[0].value, bound.output_dtypes[0]);
  if (bound.rounding() == reference::kComposed) check_sums_stay_in_range(inputs);
  check_no_zero_sign_shows(bound, inputs);
  check_output_shapes(bound, inputs);

  reference::RunState state;
  std::vector<Wire> outputs;
  for (const reference::Value& value : evaluate(bound, std::move(values), state)) {
    outputs.push_back(
        {{bound.node.name, static_cast<int>(outputs.size())}, reference::as_tensor(value)});
  }
  require(!outputs.empty(), "it has no output");
  check_tensorflow_accepts(bound, inputs, outputs[0]);
  if (scope.is_limited()) check_in_scope(scope, bound.node, inputs, outputs[0]);
  nodes_.push_back(bound.node);
  results_.push_back(outputs[0]);
  return outputs;
}

void Draft::fetch(const Wire& wire) {
  if (wire.source == Wire::Source::kComputed) fetches_.insert(wire.name);
}

void Draft::fetch_any() {
  if (!results_.empty()) fetch(random.pick(results_));
}

Case Draft::finish() && {
  require(!fetches_.empty(), "it computes nothing");
  backends::Job job{.fetches = {fetches_.begin(), fetches_.end()}};
  std::vector<TensorName> all_inputs;
  for (const Wire& input : inputs_) all_inputs.push_back(input.name);
  const std::vector<Node> needed = prune(nodes_, {.feeds = all_inputs, .fetches = job.fetches});
  std::set<TensorName> read;
  for (const Node& node : needed) read.insert(node.inputs.begin(), node.inputs.end());

  Graph graph;
  for (const Node& node : nodes_) {
    if (is_placeholder(node) && read.contains({node.name})) graph.nodes.push_back(node);
  }
  graph.nodes.insert(graph.nodes.end(), needed.begin(), needed.end());
  for (const Wire& input : inputs_) {
    if (!read.contains(input.name)) continue;
    job.feeds.push_back(input.name);
    job.inputs.push_back(input.value);
  }
  return make_reference_case(std::move(graph), std::move(job), JudgeOptions().timeout);
}

}  // namespace assay::harness::fuzz
