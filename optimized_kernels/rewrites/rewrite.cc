#include "optimized_kernels/rewrites/rewrite.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "optimized_kernels/program/unpack.h"
#include "optimized_kernels/rewrites/exactness.h"
#include "optimized_kernels/rewrites/monitor.h"
#include "reference_kernels/table/op_table.h"

namespace assay::optimized {
namespace {

/// One pass over a program. Readers learn of a replaced edge when the pass reaches them.
class RewritePass {
 public:
  RewritePass(Program& program, std::span<const Rewrite> rewrites, Stage stage,
              const Target& target, RewriteMonitor& monitor)
      : program_(program), rewrites_(rewrites), stage_(stage), target_(target), monitor_(monitor) {}

  void run() {
    for (const Rewrite& rewrite : rewrites_) {
      if (rewrite.stage == stage_ && rewrite.edit != nullptr) rewrite.edit(program_);
    }
    for (auto step = program_.steps.begin(); step != program_.steps.end(); ++step) {
      if (step->outputs.empty()) continue;
      for (EdgePtr& input : step->inputs) follow(input);
      for (const Rewrite& rewrite : rewrites_) {
        if (rewrite.stage == stage_ && rewrite.match != nullptr && try_rewrite(rewrite, step))
          break;
      }
    }
    for (EdgePtr& result : program_.results) follow(result);
    sweep(program_);
    monitor_.after_stage();
  }

 private:
  /// Shortens the path too, so that many readers of a much patched step do not each walk it.
  void follow(EdgePtr& edge) {
    EdgePtr last = edge;
    while (replacements_.contains(last)) last = replacements_.at(last);
    while (edge != last) edge = std::exchange(replacements_.at(edge), last);
  }

  /// Each step of a loop gets the same patch, and they should go on sharing their weights.
  void share_constants(const Step& step, Patch& patch) {
    constexpr int kFewestUses = 4;
    constexpr std::size_t kMostDerived = 16;
    const auto source = std::ranges::find_if(step.inputs, [&](const EdgePtr& input) {
      return input->constant && (input->uses >= kFewestUses || derived_.contains(input));
    });
    if (source == step.inputs.end()) return;
    std::vector<EdgePtr>& known = derived_[*source];
    for (Step& added : patch.steps) {
      for (EdgePtr& input : added.inputs) {
        if (!input->constant || input->uses > 0) continue;
        const auto same = std::ranges::find(known, input->constant, &Edge::constant);
        if (same != known.end()) {
          input = *same;
        } else if (known.size() < kMostDerived) {
          known.push_back(input);
        }
      }
    }
  }

  bool try_rewrite(const Rewrite& rewrite, std::list<Step>::iterator step) {
    std::optional<Patch> patch = rewrite.match(*step, target_);
    if (!patch) return false;
    share_constants(*step, *patch);
    monitor_.before_patch(rewrite.name, *step, *patch);
    for (Step& added : patch->steps) attach(added);
    for (std::size_t i = 0; i < step->outputs.size(); ++i) {
      const EdgePtr& old = step->outputs[i];
      if (old->uses == 0) continue;
      require(i < patch->results.size() && patch->results[i]->dtype == old->dtype &&
                  patch->results[i]->shape == old->shape,
              "{}: the rewrite {} changed the type of output {}", describe(*step), rewrite.name, i);
      patch->results[i]->uses += std::exchange(old->uses, 0);
      replacements_.emplace(old, patch->results[i]);
    }
    discard_if_unused(*step);
    for (Step& added : patch->steps) discard_if_unused(added);
    // The new steps come next, so they are rewritten in their turn.
    program_.steps.splice(std::next(step), patch->steps);
    monitor_.after_patch(rewrite.name, [&](EdgePtr edge) {
      follow(edge);
      return edge.get();
    });
    return true;
  }

  Program& program_;
  std::span<const Rewrite> rewrites_;
  Stage stage_;
  const Target& target_;
  RewriteMonitor& monitor_;
  std::unordered_map<EdgePtr, EdgePtr> replacements_;
  /// What patches have made of each constant that many steps read.
  std::unordered_map<EdgePtr, std::vector<EdgePtr>> derived_;
};

std::vector<Rewrite> all_rewrites() {
  std::vector<Rewrite> rewrites;
  for (const auto family :
       {quantized_table_rewrites(), quantized_op_rewrites(), quantized_layer_rewrites(),
        quantized_fusion_rewrites(), normalization_rewrites(), expansion_rewrites(),
        formula_rewrites(), dilation_rewrites(), attention_rewrites(), channelwise_rewrites(),
        layout_rewrites(), recurrence_rewrites(), row_update_rewrites(), activation_rewrites(),
        folding_rewrites(), epilogue_rewrites(), chain_rewrites(), algorithm_rewrites()}) {
    rewrites.insert(rewrites.end(), family.begin(), family.end());
  }
  return rewrites;
}

}  // namespace

void replace_steps(Program& program, std::span<const std::list<Step>::iterator> steps,
                   Patch patch) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    patch.steps.back().outputs[i] = steps[i]->outputs[0];
  }
  for (Step& added : patch.steps) attach(added);
  program.steps.splice(steps.front(), patch.steps);
  for (const auto& step : steps) {
    step->outputs.clear();
    discard_if_unused(*step);
  }
}

bool is_expanded(std::string_view op) {
  return std::ranges::any_of(all_rewrites(), [&](const Rewrite& rewrite) {
    return (!op.empty() && std::ranges::count(rewrite.expands.ops, op) > 0) ||
           reference::has_trait(op, rewrite.expands.traits);
  });
}

std::vector<Rewrite> rewrites_except(std::span<const std::string> disabled) {
  std::vector<Rewrite> rewrites;
  std::vector<std::string_view> names;
  for (const Rewrite& rewrite : all_rewrites()) {
    names.push_back(rewrite.name);
    if (std::ranges::count(disabled, rewrite.name) == 0) rewrites.push_back(rewrite);
  }
  for (const std::string& name : disabled) {
    if (std::count(names.begin(), names.end(), name) == 0) {
      bad_input("no rewrite is called \"{}\"; there are {}", name, fmt::join(names, ", "));
    }
  }
  return rewrites;
}

void apply_rewrites(Program& program, std::span<const Rewrite> rewrites, const Target& target) {
  RewriteMonitor monitor(program);
  RewritePass(program, rewrites, Stage::kPacked, target, monitor).run();
  unpack_constants(program);
  for (const Stage stage :
       {Stage::kExpand, Stage::kRecognize, Stage::kFuse, Stage::kChain, Stage::kChoose}) {
    if (stage == Stage::kChoose) mark_exactness(program);
    RewritePass(program, rewrites, stage, target, monitor).run();
  }
}

}  // namespace assay::optimized
