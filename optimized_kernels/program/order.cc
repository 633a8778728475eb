#include "optimized_kernels/program/order.h"

#include <unordered_map>

namespace assay::optimized {

void restore_order(Program& program) {
  std::list<Step> waiting;
  waiting.swap(program.steps);
  std::unordered_map<const Step*, std::list<Step>::iterator> unvisited;
  for (auto step = waiting.begin(); step != waiting.end(); ++step) unvisited.emplace(&*step, step);

  struct Visit {
    std::list<Step>::iterator step;
    std::size_t next_input = 0;
  };
  std::vector<Visit> path;
  const auto visit = [&](const Step* step) {
    if (const auto found = unvisited.extract(step)) path.push_back({found.mapped()});
  };
  while (!waiting.empty()) {
    if (path.empty()) visit(&waiting.front());
    Visit& last = path.back();
    if (last.next_input < last.step->inputs.size()) {
      visit(last.step->inputs[last.next_input++]->producer);
    } else {
      program.steps.splice(program.steps.end(), waiting, last.step);
      path.pop_back();
    }
  }
}

}  // namespace assay::optimized
