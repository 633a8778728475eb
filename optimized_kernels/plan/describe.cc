#include "optimized_kernels/plan/describe.h"

#include <unordered_map>

namespace assay::optimized {
namespace {

class PlanWriter {
 public:
  using Kind = PlanDescription::Kind;
  using Source = PlanDescription::Edge;

  Source source_of(const Edge& edge) {
    if (!makers_.contains(&edge)) add({Kind::kConstant, edge.name}, {}, edge);
    return {.from = makers_.at(&edge), .dtype = edge.dtype, .shape = edge.shape};
  }

  int add(PlanDescription::Node node, const std::vector<Source>& operands) {
    const int index = static_cast<int>(description.nodes.size());
    description.nodes.push_back(std::move(node));
    for (const Source& operand : operands) description.edges.emplace_back(operand).to = index;
    return index;
  }

  void add(PlanDescription::Node node, const std::vector<Source>& operands, const Edge& output) {
    makers_[&output] = add(std::move(node), operands);
  }

  void add_step(const Step& step) {
    std::vector<Source> operands;
    for (const EdgePtr& input : step.inputs) operands.push_back(source_of(*input));
    const int index = add({Kind::kStep, step.name, fused_name(step)}, operands);
    for (const EdgePtr& output : step.outputs) makers_[output.get()] = index;
  }

  /// Returns the sources of its fetches. A loop's back edge is left out.
  std::vector<Source> add_remainder(const Remainder& remainder, const std::vector<Source>& feeds) {
    std::unordered_map<std::string, Source> sources;
    for (std::size_t i = 0; i < feeds.size(); ++i) sources[remainder.feeds[i].node] = feeds[i];
    const auto find = [&](const std::vector<TensorName>& names) {
      std::vector<Source> found;
      for (const TensorName& name : names) {
        if (sources.contains(name.node)) found.push_back(sources.at(name.node));
      }
      return found;
    };
    for (const Node& node : remainder.graph.nodes) {
      if (sources.contains(node.name)) continue;
      const int index = add({Kind::kFallback, node.name, node.op}, find(node.inputs));
      sources[node.name] = {.from = index, .dtype = DType::kInvalid};
    }
    return find(remainder.fetches);
  }

  PlanDescription description;

 private:
  std::unordered_map<const Edge*, int> makers_;
};

}  // namespace

PlanDescription describe_lowered(const Lowered& lowered, std::span<const TensorName> fetches) {
  using Kind = PlanDescription::Kind;
  const Program& program = lowered.program;
  PlanWriter writer;
  for (const EdgePtr& feed : program.feeds) writer.add({Kind::kInput, feed->name}, {}, *feed);
  for (const Step& step : program.steps) writer.add_step(step);
  std::vector<PlanWriter::Source> results;
  for (const EdgePtr& result : program.results) results.push_back(writer.source_of(*result));
  if (lowered.remainder) results = writer.add_remainder(*lowered.remainder, results);
  for (std::size_t i = 0; i < fetches.size(); ++i) {
    writer.add({Kind::kOutput, to_string(fetches[i])}, {results[i]});
  }
  return std::move(writer.description);
}

void complete_description(PlanDescription& description, const Plan& plan) {
  using Kind = PlanDescription::Kind;
  description.arena_bytes = plan.arena_bytes();
  std::size_t index = 0;
  for (PlanDescription::Node& node : description.nodes) {
    if (node.kind == Kind::kStep && plan.is_borrowed(index++)) node.kind = Kind::kFallback;
  }
}

}  // namespace assay::optimized
