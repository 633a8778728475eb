// Whatever follows elementwise from one 8-bit tensor is a table of 256 entries.

#include <cstring>
#include <map>
#include <numeric>

#include "graph/convert.h"
#include "optimized_kernels/microkernels/q8/elementwise.h"
#include "optimized_kernels/operators/q8/elementwise.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/quantized_match.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

using q8::ByteTable;

ByteTable identity_table() {
  ByteTable table;
  std::iota(table.begin(), table.end(), 0);
  return table;
}

Tensor tensor_of(const ByteTable& table, DType dtype) {
  Tensor tensor(dtype, {std::ssize(table)});
  std::memcpy(tensor.bytes(), table.data(), table.size());
  return tensor;
}

ByteTable table_of(const Tensor& tensor) {
  ByteTable table;
  std::memcpy(table.data(), tensor.bytes(), table.size());
  return table;
}

EdgePtr add_lookup(Patch& patch, const EdgePtr& x, const ByteTable& table) {
  if (x->dtype == patch.dtype && table == identity_table()) return x;
  return patch.add_own("q8.Lookup", {x, patch.constant(tensor_of(table, patch.dtype))}, x->shape);
}

Patch lookup_patch(const Step& replaced, const EdgePtr& x, const ByteTable& table) {
  Patch patch(replaced);
  return patch.returning({patch.reshape(add_lookup(patch, x, table), replaced.output().shape)});
}

/// The float steps before a Quantize, if they read only one 8-bit tensor and scalar constants.
class FloatStretch {
 public:
  explicit FloatStretch(const Step& quantize) : last_(quantize) {
    if (!collect(quantize.input(0), 0) ||
        (source_ && source_->size() != quantize.output().size())) {
      source_ = nullptr;
    }
    steps_.push_back(&quantize);
  }

  /// Null if there is no such stretch.
  const EdgePtr& source() const { return source_; }

  ByteTable tabulate() const {
    // A builtin means its exact result, but the tensors between builtins are float32.
    reference::RunState state;
    if (std::ranges::all_of(steps_, [&](const Step* s) { return are_of_one_builtin(*s, last_); })) {
      state.arithmetic = reference::Arithmetic::float64(nullptr);
    }
    std::map<const Edge*, reference::Value> values = {
        {source_.get(), tensor_of(identity_table(), source_->dtype)}};
    for (const Step* step : steps_) {
      std::vector<reference::Value> inputs;
      for (const EdgePtr& x : step->inputs) {
        inputs.push_back(x->constant ? x->constant->reshaped({}) : values.at(x.get()));
      }
      values.emplace(&step->output(), evaluate(bind_step(*step), std::move(inputs), state).at(0));
    }
    return table_of(reference::as_tensor(values.at(&last_.output())));
  }

 private:
  static constexpr int kMostSteps = 32;

  bool collect(const Edge& real, int depth) {
    if (real.constant) return real.size() == 1;
    const Step* step = real.producer;
    if (std::ranges::count(steps_, step) > 0) return true;
    if (step == nullptr || real.dtype != DType::kFloat32 ||
        depth + std::ssize(steps_) >= kMostSteps) {
      return false;
    }
    const auto collects = [&](const EdgePtr& x) { return collect(*x, depth + 1); };
    const bool converts = step->has(reference::kDequantize | reference::kConversion);
    const bool follows = converts ? takes_stored(*step)
                                  : step->has(reference::kElementwise) &&
                                        std::ranges::all_of(step->inputs, collects);
    if (!follows) return false;
    steps_.push_back(step);
    return true;
  }

  bool takes_stored(const Step& conversion) {
    const EdgePtr& x = conversion.inputs[0];
    if (conversion.has(reference::kDequantize) &&
        conversion.attribute<std::vector<float>>("scale").size() > 1) {
      return false;
    }
    if (x->constant) return x->size() == 1;
    if (!source_ && kByteTypes.has(x->dtype)) source_ = x;
    return x == source_;
  }

  const Step& last_;
  std::vector<const Step*> steps_;
  EdgePtr source_;
};

/// Elementwise ops between one 8-bit tensor and a Quantize, with scalar constants, become a table
/// of 256 entries, which the reference fills.
std::optional<Patch> quantized_lookup(const Step& step, const Target&) {
  if (!step.has(reference::kQuantize) || !grid_of(step)) return std::nullopt;
  const FloatStretch stretch(step);
  if (!stretch.source()) return std::nullopt;
  return lookup_patch(step, stretch.source(), stretch.tabulate());
}

ByteTable requantizing_table(const Grid& from, const Grid& to) {
  ByteTable table;
  for (int stored = from.lowest; stored <= from.highest; ++stored) {
    const double real = (stored - from.zero_point) * double{from.scale};
    table[static_cast<std::uint8_t>(stored)] = static_cast<std::uint8_t>(nearest_stored(real, to));
  }
  return table;
}

/// Each part is brought to the result's grid, and then they are joined as they are.
std::optional<Patch> quantized_concat(const Step& step, const Target&) {
  const std::optional<FloatOp> concat = float_op_under(step, {"ConcatV2"});
  if (!concat) return std::nullopt;
  Patch patch(step);
  std::vector<EdgePtr> operands = concat->step->inputs;
  for (EdgePtr& part : std::span(operands).first(operands.size() - 1)) {
    const std::optional<QuantizedEdge> x = stored_under(*part);
    if (!x) return std::nullopt;
    part = add_lookup(patch, x->edge, requantizing_table(x->grid, concat->grid));
  }
  return patch.returning({patch.add("ConcatV2", std::move(operands))});
}

/// An operand as a table of an earlier tensor. A scalar constant is one of any tensor.
struct Tabulated {
  EdgePtr source;
  ByteTable table;
};

bool follows_lookup(const EdgePtr& x) { return x->producer && x->producer->op == "q8.Lookup"; }

/// `x` in terms of itself, and then of what each Lookup before it reads.
std::vector<Tabulated> lookup_ancestry(const EdgePtr& x) {
  constexpr std::size_t kMostGenerations = 8;
  std::vector<Tabulated> line = {{x, identity_table()}};
  while (line.size() < kMostGenerations && follows_lookup(line.back().source)) {
    const Step* lookup = line.back().source->producer;
    ByteTable table = table_of(constant_input(*lookup, 1));
    for (std::uint8_t& entry : table) entry = line.back().table[entry];
    line.push_back({lookup->inputs[0], table});
  }
  return line;
}

/// Both operands as tables of the latest tensor that they both follow from.
std::optional<std::array<Tabulated, 2>> common_ancestor(const EdgePtr& a, const EdgePtr& b) {
  const auto ancestry = [](const EdgePtr& x, const EdgePtr& other) {
    if (!x->constant || x->size() != 1) return lookup_ancestry(x);
    Tabulated scalar{other};
    scalar.table.fill(static_cast<std::uint8_t>(*x->constant->bytes()));
    return std::vector{scalar};
  };
  const std::vector<Tabulated> of_b = ancestry(b, a);
  for (const Tabulated& first : ancestry(a, b)) {
    for (const Tabulated& second : of_b) {
      if (first.source == second.source) return std::array{first, second};
    }
  }
  return std::nullopt;
}

/// The new table comes from the step's own kernel, so merging changes no bit.
std::optional<Patch> merge_lookups(const Step& step, const Target& target) {
  const std::optional<q8::RangeFunction> function = q8::element_function(step, target.isa);
  if (!function) return std::nullopt;
  std::optional<std::array<Tabulated, 2>> operands;
  if (step.op != "q8.Lookup") {
    // By itself, any of these is faster than a table.
    if (!follows_lookup(step.inputs[0]) && !follows_lookup(step.inputs[1])) return std::nullopt;
    operands = common_ancestor(step.inputs[0], step.inputs[1]);
  } else if (follows_lookup(step.inputs[0]) && step.input(0).uses == 1) {
    operands = {{lookup_ancestry(step.inputs[0])[1]}};
  }
  if (!operands) return std::nullopt;
  auto& [a, b] = *operands;
  (*function)(a.table.data(), b.table.data(), a.table.data(), std::ssize(a.table));
  return lookup_patch(step, a.source, a.table);
}

constexpr Rewrite kQuantizedTableRewrites[] = {
    {"quantized_lookup", Stage::kPacked, quantized_lookup},
    {"quantized_concat", Stage::kPacked, quantized_concat},
    {"merge_lookups", Stage::kPacked, merge_lookups},
};

}  // namespace

std::span<const Rewrite> quantized_table_rewrites() { return kQuantizedTableRewrites; }

}  // namespace assay::optimized
