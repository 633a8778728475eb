#include "optimized_kernels/program/deferral.h"

#include <algorithm>

#include "optimized_kernels/program/planned_list.h"

namespace assay::optimized {
namespace {

/// How many of the remainder's branches and loops are around the statement's outputs.
int count_enclosures(const Statement& statement, const Fates& inputs, const Fates& controls) {
  int count = 0;
  for (const Fate& input : inputs) count = std::max(count, input.enclosures);
  for (const Fate& control : controls) count = std::max(count, control.enclosures);
  switch (statement.control()) {
    case reference::Control::kSwitch:
    case reference::Control::kEnter:
      return count + 1;
    case reference::Control::kMerge:
      // With a dead input, it joins a branch that the plan has already decided.
      return std::ranges::any_of(inputs, &Fate::is_dead) ? count : std::max(count - 1, 0);
    case reference::Control::kExit:
      return std::max(count - 2, 0);  // The loop and its Switch.
    default:
      return count;
  }
}

}  // namespace

Fate defer(RemainderBuilder& remainder, const Statement& statement, const std::string& prefix,
           const Fates& inputs, const Fates& controls) {
  const Node& original = statement.bound.node;
  Node node{.name = prefix + original.name,
            .op = statement.bound.has(reference::kAssertion) ? "NoOp" : original.op,
            .attributes = original.attributes};
  if (statement.control() == reference::Control::kEnter) {
    node.attributes.set("frame_name", prefix + node.attributes.get<std::string>("frame_name"));
  }
  for (const Fate& control : controls) {
    node.control_inputs.push_back(remainder.node(control.node).name);
  }
  return {.node = remainder.add(std::move(node)),
          .enclosures = count_enclosures(statement, inputs, controls)};
}

TensorName name_in(RemainderBuilder& remainder, const Fate& fate, DType dtype) {
  refuse_if_list(fate);
  if (fate.is_planned) return remainder.import(fate.edge);
  if (fate.is_dead()) return remainder.dead(dtype);
  return {remainder.node(fate.node).name, fate.output};
}

}  // namespace assay::optimized
