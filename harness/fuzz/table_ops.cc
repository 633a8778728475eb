#include "base/fail.h"
#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "harness/fuzz/patterns.h"
#include "reference_kernels/table/op_table.h"

namespace assay::harness::fuzz {
namespace {

using AttributeSpec = OpSignature::AttributeSpec;

bool is_fuzzable(const reference::Op& op) {
  const OpSignature& signature = op.signature;
  if (op.row.has(reference::kStateful | reference::kShowsBits | reference::kLoopOnly) ||
      op.row.control != reference::Control::kNone || signature.inputs.empty()) {
    return false;
  }
  const auto is_object = [](const OpSignature::Argument& argument) {
    return argument.dtype == DType::kVariant || argument.dtype == DType::kResource;
  };
  return std::none_of(signature.inputs.begin(), signature.inputs.end(), is_object) &&
         std::none_of(signature.outputs.begin(), signature.outputs.end(), is_object);
}

const std::vector<const OpSignature*>& fuzzable_ops() {
  static const std::vector<const OpSignature*> kOps = [] {
    std::vector<const OpSignature*> ops;
    for (const reference::Op& op : reference::all_ops()) {
      if (is_fuzzable(op)) ops.push_back(&op.signature);
    }
    return ops;
  }();
  return kOps;
}

/// One guess at a node. The op's own shape rule tells whether it is a good one.
class NodeGuess {
 public:
  NodeGuess(Draft& draft, const OpSignature& op, Wire x)
      : draft_(draft), random_(draft.random), op_(op), x_(std::move(x)) {}

  std::vector<Wire> add() && {
    for (const AttributeSpec& spec : op_.attributes) guess_attribute(spec);
    for (const OpSignature::Argument& argument : op_.inputs) {
      const bool is_list =
          !argument.count_attribute.empty() || !argument.type_list_attribute.empty();
      for (std::int64_t left = is_list ? random_.between(2, 3) : 1; left > 0; --left) {
        inputs_.push_back(guess_input(argument));
      }
    }
    return draft_.add_all(op_.name, inputs_, attributes_);
  }

 private:
  static bool holds_indices(DTypeSet dtypes) {
    return (dtypes - kIntegers).bits == 0 && dtypes.has(DType::kInt32) &&
           !dtypes.has(DType::kUInt64);
  }

  const AttributeSpec* find_spec(const std::string& name) const {
    for (const AttributeSpec& spec : op_.attributes) {
      if (spec.name == name) return &spec;
    }
    return nullptr;
  }

  DType guess_dtype(const AttributeSpec& spec) {
    const DTypeSet allowed = (spec.allowed_dtypes.bits != 0 ? spec.allowed_dtypes : kAnyType) -
                             (kQuantized | DType::kVariant | DType::kResource | DType::kString);
    require(allowed.bits != 0, "it takes no numbers");
    if (holds_indices(allowed) && !random_.one_in(4)) return DType::kInt32;
    const bool is_input = std::any_of(op_.inputs.begin(), op_.inputs.end(), [&](const auto& input) {
      return input.type_attribute == spec.name;
    });
    return is_input && allowed.has(x_.dtype()) ? x_.dtype() : random_.pick(allowed.list());
  }

  void guess_attribute(const AttributeSpec& spec) {
    const auto set = [&](Attribute value) { attributes_.set(spec.name, std::move(value)); };
    const std::string_view type = type_name(spec.prototype);
    if (type == "type") return set(guess_dtype(spec));
    const bool follows_from_inputs =
        std::any_of(op_.inputs.begin(), op_.inputs.end(),
                    [&](const auto& input) { return input.count_attribute == spec.name; });
    if (follows_from_inputs || (spec.has_default && random_.one_in(2))) return;
    if (!spec.allowed_strings.empty()) return set(random_.pick(spec.allowed_strings));
    if (type == "bool") return set(random_.one_in(2));
    if (type == "int") return set(random_.between(-1, 3));
    if (type == "float") return set(random_.pick({0.25F, 0.5F, 1.0F, 2.0F}));
    if (type == "shape") return set(PartialShape(x_.shape()));
    if (type == "list(int)" && !spec.has_default) {  // Strides, or a window.
      std::vector<std::int64_t> sizes(x_.rank(), 1);
      for (int axis = 1; axis + 1 < x_.rank(); ++axis) sizes[axis] = random_.between(1, 2);
      set(sizes);
    }
  }

  /// Axes, sizes, paddings or indices.
  Wire guess_integers(DType dtype) {
    const std::int64_t rank = x_.rank();
    const Shape shape = random_.pick<Shape>(
        {{}, {}, {1}, {2}, {rank}, {rank}, {rank, 2}, {2, 1}, x_.shape().first(rank > 0)});
    const int low = random_.pick({-1, 0, 0, 1});
    const int high = random_.pick({1, 1, 2, 3});
    return draft_.constant(random_.tensor(dtype, shape, low, high));
  }

  Wire guess_input(const OpSignature::Argument& argument) {
    const AttributeSpec* spec = find_spec(argument.type_attribute);
    DType dtype = spec != nullptr ? attributes_.get<DType>(spec->name) : argument.dtype;
    if (dtype == DType::kInvalid) dtype = x_.dtype();
    if (holds_indices(spec != nullptr ? spec->allowed_dtypes : argument.dtype))
      return guess_integers(dtype);
    if (!has_data_ && dtype == x_.dtype()) {
      has_data_ = true;
      return x_;
    }
    if (dtype == x_.dtype() && random_.one_in(2)) return draft_.peer_of(x_);
    const Shape& like = x_.shape();
    const Shape shape = random_.pick<Shape>({like, like, {}, like.last(like.rank() > 0)});
    return random_.one_in(2) ? draft_.input(dtype, shape) : draft_.weights(shape, -3, 3, dtype);
  }

  Draft& draft_;
  Random& random_;
  const OpSignature& op_;
  Wire x_;
  Attributes attributes_;
  std::vector<Wire> inputs_;
  bool has_data_ = false;
};

}  // namespace

Wire add_table_op(Draft& draft, const Wire& x) {
  constexpr int kGuessesOnX = 12;
  constexpr int kGuesses = 40;
  std::vector<const OpSignature*> ops = fuzzable_ops();
  std::erase_if(ops, [&](const OpSignature* op) { return !draft.scope.has_op(op->name); });
  require(!ops.empty(), "no op is in scope");
  const OpSignature& op = *draft.random.pick(ops);
  for (int guess = 1;; ++guess) {
    try {
      const auto rank = static_cast<int>(draft.random.between(0, 5));
      const Wire operand = guess <= kGuessesOnX ? x : draft.input(x.dtype(), draft.odd_shape(rank));
      const std::vector<Wire> outputs = NodeGuess(draft, op, operand).add();
      if (reference::has_trait(op.name, reference::kBatchNorm)) return outputs[0];
      for (const Wire& extra : std::span(outputs).subspan(1)) draft.fetch(extra);
      return outputs[0];
    } catch (const Error&) {
      if (guess == kGuesses) throw;
    }
  }
}

}  // namespace assay::harness::fuzz
