#include "optimized_kernels/program/program.h"

namespace assay::optimized {

void attach(Step& step) {
  for (const EdgePtr& input : step.inputs) ++input->uses;
  for (const EdgePtr& output : step.outputs) output->producer = &step;
}

void discard_if_unused(Step& step) {
  for (std::vector<Step*> pending = {&step}; !pending.empty();) {
    Step& candidate = *pending.back();
    pending.pop_back();
    if (std::any_of(candidate.outputs.begin(), candidate.outputs.end(),
                    [](const EdgePtr& output) { return output->uses > 0; })) {
      continue;
    }
    for (const EdgePtr& input : candidate.inputs) {
      if (--input->uses == 0 && input->producer != nullptr) pending.push_back(input->producer);
    }
    candidate = {};
  }
}

void sweep(Program& program) {
  program.steps.remove_if([](const Step& step) { return step.outputs.empty(); });
}

}  // namespace assay::optimized
