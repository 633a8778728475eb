#pragma once

#include <cstdint>
#include <functional>
#include <unordered_set>

#include "optimized_kernels/program/fate.h"

namespace assay::optimized {

/// Thrown when a loop or a list turns out to need a run. Lowering then starts again, and leaves
/// that statement to the remainder, which also reports whatever error the graph has there.
struct Refusal {
  /// A While, the first statement of a frame, or the one that made a list.
  const Statement* statement;
};

/// Decides which loops are unrolled, and which lists exist only while the plan is made.
class Unrolling {
 public:
  bool allows(const Statement& statement) const {
    return refused_.size() < kMostRefusals && !refused_.contains(&statement);
  }
  /// Prepares for the next attempt.
  void refuse(const Refusal& refusal);

  bool is_in_loop() const { return loop_ != nullptr; }
  /// Refuses the innermost loop.
  [[noreturn]] void give_up() const { throw Refusal{loop_}; }
  /// Counts work in a loop, and refuses the outermost one if it is too long.
  void spend(std::int64_t statements);

  /// Calls `iterate` as the innermost loop, and turns its errors into a refusal.
  void unroll(const Statement& loop, const std::function<void()>& iterate);

 private:
  /// After so many attempts, everything is refused.
  static constexpr std::size_t kMostRefusals = 32;

  std::unordered_set<const Statement*> refused_;
  const Statement* loop_ = nullptr;
  const Statement* outermost_loop_ = nullptr;
  std::int64_t spent_ = 0;
  std::int64_t wasted_ = 0;  ///< What the attempts before this one spent.
};

}  // namespace assay::optimized
