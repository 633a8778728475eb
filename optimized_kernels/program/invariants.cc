#include "optimized_kernels/program/invariants.h"

#include <algorithm>

namespace assay::optimized {

const Fates* Invariants::find(const Statement& statement, const Fates& inputs) {
  std::list<Call>& calls = recent_[&statement];
  const auto same = std::ranges::find_if(calls, [&](const Call& call) {
    return std::ranges::equal(call.inputs, inputs, {}, &Fate::edge, &Fate::edge);
  });
  if (same == calls.end()) return nullptr;
  calls.splice(calls.begin(), calls, same);
  return &same->outputs;
}

void Invariants::add(const Statement& statement, const Fates& inputs, const Fates& outputs) {
  constexpr std::size_t kMostCalls = 16;
  std::list<Call>& calls = recent_[&statement];
  calls.push_front({inputs, outputs});
  if (calls.size() > kMostCalls) calls.pop_back();
}

}  // namespace assay::optimized
