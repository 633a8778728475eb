#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "optimized_kernels/cpu/team.h"
#include "optimized_kernels/operators/operator.h"
#include "optimized_kernels/plan/shared_operators.h"
#include "optimized_kernels/program/program.h"

namespace assay::optimized {

/// A program with an operator for each step and a place for each tensor.
class Plan {
 public:
  /// Throws, before it allocates the arena, if that would be above total_size_limit().
  Plan(Program program, const Target& target);

  /// Takes inputs like the program's feeds. The results last until the next run.
  /// `step_ns`, if given, has the time of each step appended to it.
  std::span<const Tensor> run(std::span<const Tensor> inputs,
                              std::vector<std::int64_t>* step_ns = nullptr);

  /// Whether the reference evaluates the program's step of that index.
  bool is_borrowed(std::size_t step) const { return tasks_[step].borrowed; }
  std::int64_t borrowed_count() const;
  std::size_t arena_bytes() const { return arena_bytes_; }

 private:
  class Builder;

  struct Task {
    std::string label;
    std::function<void(const Buffers&)> run;
    bool borrowed;
    /// Its stretch of addresses_: the inputs, the outputs, then the scratch memory.
    std::size_t first_address;
    std::size_t input_count;
    std::size_t output_count;
    std::span<const std::byte> next_weights;
  };

  /// An entry of addresses_, or of results_, that each run takes from a feed.
  struct FeedUse {
    std::size_t index;
    int feed;
  };

  void run_tasks(std::vector<std::int64_t>* step_ns);

  Team team_;
  SharedOperators::Runs shared_runs_;
  std::vector<Task> tasks_;
  std::vector<std::byte*> addresses_;
  std::vector<FeedUse> fed_addresses_;
  std::vector<FeedUse> fed_results_;
  std::unordered_set<const std::byte*> fed_result_elements_;
  std::vector<Tensor> constants_;
  std::size_t arena_bytes_ = 0;
  std::shared_ptr<std::byte> arena_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> results_;
};

}  // namespace assay::optimized
