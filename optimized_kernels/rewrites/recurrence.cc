// Rewrites of products that take turns with the same weights, as the steps of a recurrent layer do,
// whether the graph has a loop or spells each step out.

#include <algorithm>
#include <map>
#include <unordered_set>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/f32/recurrent_product.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/program/order.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

using f32::kFewestTurns;
using Position = std::list<Step>::iterator;
/// Products of one shape with the same weights, in their order.
using Turns = std::vector<Position>;

/// The axis of a product's weights along which it sums.
int depth_axis(const Step& product) { return transposes_operand(product, 1) ? 1 : 0; }

/// The recurrent products that have the same key, in the order of each group's first.
template <class KeyOf>
std::vector<std::vector<Position>> group_products(Program& program, const KeyOf& key_of) {
  std::map<std::invoke_result_t<KeyOf, const Step&>, std::size_t> numbers;
  std::vector<std::vector<Position>> groups;
  for (auto step = program.steps.begin(); step != program.steps.end(); ++step) {
    if (!f32::is_recurrent_product(*step)) continue;
    const auto [number, is_new] = numbers.try_emplace(key_of(*step), groups.size());
    if (is_new) groups.emplace_back();
    groups[number->second].push_back(step);
  }
  return groups;
}

std::vector<Turns> find_turns(Program& program) {
  // Each layer costs a walk over the program.
  constexpr std::size_t kMostLayers = 128;
  std::vector<Turns> layers = group_products(program, [](const Step& step) {
    return std::tuple(&step.input(1), depth_axis(step), step.output().shape[0]);
  });
  std::erase_if(layers, [](const Turns& turns) { return std::ssize(turns) < kFewestTurns; });
  layers.resize(std::min(layers.size(), kMostLayers));
  return layers;
}

/// The edges, up to the last turn, that depend on the result of one.
std::unordered_set<const Edge*> dependents_of(const Turns& turns) {
  std::unordered_set<const Edge*> found;
  for (const Position& turn : turns) found.insert(&turn->output());
  for (auto step = turns.front(); step != turns.back(); ++step) {
    if (std::ranges::any_of(step->inputs, [&](auto& x) { return found.contains(x.get()); })) {
      for (const EdgePtr& output : step->outputs) found.insert(output.get());
    }
  }
  return found;
}

EdgePtr multiply_like(Patch& patch, const Step& product, EdgePtr x, EdgePtr weights) {
  return patch.add(product.op, {std::move(x), std::move(weights)}, product.attributes);
}

/// The step that joins two matrices side by side for the product, or null.
const Step* joined_operands(const Step& product) {
  const Step* concat = product.input(0).producer;
  const bool fits = concat != nullptr && concat->op == "ConcatV2" && concat->inputs.size() == 3 &&
                    wrap_axis(constant_integers(*concat, 2)[0], 2) == 1 &&
                    concat->input(0).size() > 0 && concat->input(1).size() > 0 &&
                    !is_foldable(*concat);
  return fits ? concat : nullptr;
}

/// [x, h] W = x W₀ + h W₁, if only one of the two waits for an earlier turn.
void split_joined_products(Program& program) {
  for (Turns& turns : find_turns(program)) {
    const Step* last = joined_operands(*turns.back());
    if (last == nullptr) continue;
    const Shape widths = {last->input(0).shape[1], last->input(1).shape[1]};
    const std::unordered_set<const Edge*> late = dependents_of(turns);
    if (late.contains(&last->input(0)) == late.contains(&last->input(1))) continue;

    Patch cutter(*turns.back());
    const std::vector<EdgePtr> weights =
        make_step(cutter.name, "SplitV", {{"num_split", std::int64_t{2}}},
                  {turns.back()->inputs[1], cutter.integers(widths),
                   cutter.constant(Tensor::scalar(depth_axis(*turns.back())))})
            .outputs;
    for (const Position& turn : turns) {
      const Step* concat = joined_operands(*turn);
      if (concat == nullptr || concat->input(0).shape[1] != widths[0]) continue;
      Patch patch(*turn);
      patch.add("AddV2", {multiply_like(patch, *turn, concat->inputs[0], weights[0]),
                          multiply_like(patch, *turn, concat->inputs[1], weights[1])});
      replace_steps(program, {&turn, 1}, std::move(patch));
    }
  }
  sweep(program);
}

/// h W₀, h W₁, ... are the parts of h [W₀, W₁, ...].
void merge_gate_products(Program& program) {
  constexpr std::size_t kMostGates = 8;
  std::vector<std::vector<Position>> siblings = group_products(
      program, [](const Step& step) { return std::pair(&step.input(0), depth_axis(step)); });
  struct Merger {
    int turns = 0;
    EdgePtr weights;
  };
  std::map<std::pair<std::vector<EdgePtr>, int>, Merger> mergers;
  const auto key_of = [](const std::vector<Position>& gates) {
    std::vector<EdgePtr> weights;
    for (const Position& gate : gates) weights.push_back(gate->inputs[1]);
    return std::pair(weights, 1 - depth_axis(*gates[0]));
  };
  std::erase_if(siblings, [](const std::vector<Position>& gates) {
    return gates.size() < 2 || gates.size() > kMostGates;
  });
  for (const std::vector<Position>& gates : siblings) ++mergers[key_of(gates)].turns;

  for (const std::vector<Position>& gates : siblings) {
    auto key = key_of(gates);
    Merger& merger = mergers.at(key);
    if (merger.turns < kFewestTurns) continue;
    Patch patch(*gates[0]);
    if (!merger.weights) {
      key.first.push_back(patch.constant(Tensor::scalar(key.second)));
      merger.weights = patch.add("ConcatV2", key.first);
    }
    Shape widths;
    for (const Position& gate : gates) widths.push_back(gate->output().shape[1]);
    patch.add("SplitV",
              {multiply_like(patch, *gates[0], gates[0]->inputs[0], merger.weights),
               patch.integers(widths), patch.constant(Tensor::scalar(1))},
              {{"num_split", std::ssize(gates)}});
    replace_steps(program, gates, std::move(patch));
  }
  sweep(program);
}

void stack_products(Program& program, std::span<const Position> turns) {
  const Step& first = *turns.front();
  const std::int64_t count = std::ssize(turns);
  std::vector<EdgePtr> operands;
  for (const Position& turn : turns) operands.push_back(turn->inputs[0]);
  Patch patch(first);
  const EdgePtr rows = patch.reshape(patch.add("Pack", std::move(operands)),
                                     {count * first.input(0).shape[0], first.input(0).shape[1]});
  const EdgePtr products = multiply_like(patch, first, rows, first.inputs[1]);
  patch.add("Unpack", {patch.reshape(products, join({count}, first.output().shape))},
            {{"num", count}});
  replace_steps(program, turns, std::move(patch));
}

/// The turns that wait for no other become one product of many rows. What they read moves ahead of
/// it, so layers that share a loop come to run one after the other.
void lift_input_products(Program& program) {
  // Enough for a product's full speed. A longer sequence goes in stretches, which the cache holds.
  constexpr std::int64_t kMostRows = 256;
  for (Turns& turns : find_turns(program)) {
    // An earlier layer's lifting may have reordered them.
    std::unordered_set<const Step*> members;
    for (const Position& turn : turns) members.insert(&*turn);
    turns.clear();
    for (auto step = program.steps.begin(); step != program.steps.end(); ++step) {
      if (members.contains(&*step)) turns.push_back(step);
    }
    const std::unordered_set<const Edge*> late = dependents_of(turns);
    std::erase_if(turns, [&](const Position& turn) { return late.contains(&turn->input(0)); });
    const std::int64_t count = std::ssize(turns);
    if (count < kFewestTurns) continue;
    const std::int64_t stretches = divide_up(count * turns[0]->output().shape[0], kMostRows);
    for (std::int64_t i = 0; i < stretches; ++i) {
      stack_products(program, {turns.begin() + part_start(count, stretches, i),
                               turns.begin() + part_start(count, stretches, i + 1)});
    }
    sweep(program);
    restore_order(program);
  }
}

constexpr Rewrite kRecurrenceRewrites[] = {
    {.name = "split_joined_products", .stage = Stage::kRecognize, .edit = split_joined_products},
    {.name = "lift_input_products", .stage = Stage::kRecognize, .edit = lift_input_products},
    // Last, since a layer's output also meets the next layer's weights, which are better lifted.
    {.name = "merge_gate_products", .stage = Stage::kRecognize, .edit = merge_gate_products},
};

}  // namespace

std::span<const Rewrite> recurrence_rewrites() { return kRecurrenceRewrites; }

}  // namespace assay::optimized
