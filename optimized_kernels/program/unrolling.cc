#include "optimized_kernels/program/unrolling.h"

#include <utility>

#include "base/fail.h"

namespace assay::optimized {

void Unrolling::refuse(const Refusal& refusal) {
  refused_.insert(refusal.statement);
  loop_ = nullptr;
  wasted_ += std::exchange(spent_, 0);
}

void Unrolling::spend(std::int64_t statements) {
  // About 20,000 steps of an LSTM.
  constexpr std::int64_t kMostStatements = 1'000'000;
  if (!is_in_loop()) return;
  spent_ += statements;
  if (spent_ > kMostStatements || spent_ + wasted_ > 2 * kMostStatements) {
    throw Refusal{outermost_loop_};
  }
}

void Unrolling::unroll(const Statement& loop, const std::function<void()>& iterate) {
  if (!is_in_loop()) outermost_loop_ = &loop;
  const Statement* outer = std::exchange(loop_, &loop);
  try {
    iterate();
  } catch (const Error&) {
    give_up();
  }
  loop_ = outer;
}

}  // namespace assay::optimized
