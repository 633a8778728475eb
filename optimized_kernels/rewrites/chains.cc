// The rewrite that joins what elementwise ops are left into one pass over memory.

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// The step as links. None unless it is elementwise and each input repeats whole.
std::vector<Link> links_of(const Step& step) {
  if (const auto* chain = std::get_if<ChainLinks>(&step.detail)) return chain->links;
  std::vector<Link> links;
  if (const std::optional<UnaryCall> call = f32::unary_of(step)) {
    links.push_back({*call, {{.index = 0}}});
  } else if (const std::optional<Binary> function = f32::binary_of(step)) {
    links.push_back({*function, {{.index = 0}, {.index = 1}}});
  }
  const auto fits = [&](const EdgePtr& x) { return repeats_whole(x->shape, step.output().shape); };
  if (links.empty() || !f32::has_float_operands(step) || is_channels_first(step) ||
      !std::all_of(step.inputs.begin(), step.inputs.end(), fits)) {
    return {};
  }
  return links;
}

/// Appends the links of `step` to `chain`. They read `joint`, if any, from the link before them.
void append_links(Step& chain, const Step& step, const EdgePtr& joint) {
  std::vector<Link>& links = std::get<ChainLinks>(chain.detail).links;
  const int first = static_cast<int>(links.size());
  for (Link link : links_of(step)) {
    for (Link::Operand& operand : link.operands) {
      if (operand.is_link) {
        operand.index += first;
      } else if (const EdgePtr& input = step.inputs[operand.index]; input == joint) {
        operand = {.is_link = true, .index = first - 1};
      } else {
        const auto known = std::find(chain.inputs.begin(), chain.inputs.end(), input);
        operand.index = static_cast<int>(known - chain.inputs.begin());
        if (known == chain.inputs.end()) chain.inputs.push_back(input);
      }
    }
    links.push_back(std::move(link));
  }
  std::vector<std::string>& ops = chain.fusion.ops;
  if (!std::holds_alternative<ChainLinks>(step.detail)) ops.push_back(step.op);
  ops.insert(ops.end(), step.fusion.ops.begin(), step.fusion.ops.end());
}

/// Elementwise ops run as one, on a block at a time. An input may broadcast only along leading
/// axes.
std::optional<Patch> fuse_chain(const Step& step, const Target&) {
  const std::size_t own_links = links_of(step).size();
  if (own_links == 0) return std::nullopt;
  for (const EdgePtr& input : step.inputs) {
    if (input->producer == nullptr || input->size() != step.output().size() ||
        input->uses != std::count(step.inputs.begin(), step.inputs.end(), input)) {
      continue;
    }
    const std::size_t more_links = links_of(*input->producer).size();
    if (more_links == 0 || own_links + more_links > kMostLinks) continue;
    Step chain{.name = step.name, .op = "Chain", .outputs = step.outputs, .detail = ChainLinks{}};
    append_links(chain, *input->producer, nullptr);
    append_links(chain, step, input);
    Patch patch(step);
    return patch.returning({patch.add(std::move(chain))});
  }
  return std::nullopt;
}

constexpr Rewrite kChainRewrites[] = {
    {"fuse_chain", Stage::kChain, fuse_chain},
};

}  // namespace

std::span<const Rewrite> chain_rewrites() { return kChainRewrites; }

}  // namespace assay::optimized
