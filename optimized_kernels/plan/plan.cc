#include "optimized_kernels/plan/plan.h"

#include <chrono>
#include <deque>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "optimized_kernels/operators/borrowed.h"
#include "optimized_kernels/operators/table.h"
#include "optimized_kernels/plan/arena.h"

namespace assay::optimized {
namespace {

std::int64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

/// Walks the steps in order, giving each output a block of the arena until its last use.
class Plan::Builder {
 public:
  Builder(Plan& plan, std::span<const EdgePtr> feeds) : plan_(plan), shared_(plan.shared_runs_) {
    for (int i = 0; i < std::ssize(feeds); ++i)
      place(*feeds[i], blocks_.emplace_back(Block{.feed = i}));
  }

  void add(const Step& step, const Target& target) {
    const Operator* shared = shared_.find(step);
    const bool is_shared = shared != nullptr;
    std::optional<Operator> own = is_shared ? *shared : make_own_operator(step, target);
    const bool borrowed = !own;
    Operator op = borrowed ? borrow_from_reference(step) : std::move(*own);
    if (op.stretches && !lies_in_arena(step.input(op.stretches->input))) op.stretches.reset();
    if (op.stretches) op.run = nullptr;
    const std::size_t first_address = operands_.size();
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      const bool is_packed = std::count(op.packed_inputs.begin(), op.packed_inputs.end(), i) > 0;
      operands_.push_back(is_packed ? nullptr : &block_of(step.input(i)));
    }
    for (int i = 0; i < std::ssize(step.outputs); ++i) {
      operands_.push_back(&place(step.output(i), choose_block(step, op, i)));
    }
    operands_.push_back(&allocate(op.scratch_bytes));
    if (std::cmp_greater(layout_.size(), total_size_limit())) {
      unsupported("{}: the plan's arena grows to {} bytes, above {} times the size limit of {}",
                  describe(step), layout_.size(), kTotalSizeFactor, size_limit());
    }

    for (Block* block : std::span(operands_).subspan(first_address, step.inputs.size())) {
      if (block != nullptr) --block->owner().uses;
    }
    for (Block* block : std::span(operands_).subspan(first_address)) {
      if (block != nullptr && block->owner().uses == 0) {
        layout_.release(block->owner().offset, std::exchange(block->owner().bytes, 0));
      }
    }
    if (is_shared && !op.first_weights.empty()) {
      hinted_ = plan_.tasks_.size();  // A loop's weights are in the cache.
    } else if (!op.first_weights.empty()) {
      for (; hinted_ < plan_.tasks_.size(); ++hinted_) {
        plan_.tasks_[hinted_].next_weights = op.first_weights;
      }
    }
    plan_.tasks_.push_back({describe(step), std::move(op.run), borrowed, first_address,
                            step.inputs.size(), step.outputs.size()});
  }

  void finish(std::span<const EdgePtr> results) {
    plan_.arena_bytes_ = layout_.size();
    plan_.arena_ = allocate_aligned(layout_.size());
    for (const Block* block : operands_) {
      if (block != nullptr && block->feed >= 0) {
        plan_.fed_addresses_.push_back({plan_.addresses_.size(), block->feed});
      }
      plan_.addresses_.push_back(block != nullptr ? address_of(*block) : nullptr);
    }
    for (const EdgePtr& result : results) plan_.results_.push_back(result_tensor(*result));
  }

 private:
  /// Memory that one or more edges share: a feed, a constant, or else part of the arena.
  struct Block {
    int feed = -1;
    std::byte* constant = nullptr;
    std::size_t offset = 0;
    std::size_t bytes = 0;  ///< What it holds of the arena.
    int uses = 0;
    Block* whole = nullptr;  ///< The block that this is a stretch of, and that counts its uses.

    Block& owner() { return whole != nullptr ? *whole : *this; }
  };

  std::optional<Operator> make_own_operator(const Step& step, const Target& target) {
    std::optional<Operator> op =
        with_context([&] { return describe(step); }, [&] { return make_operator(step, target); });
    if (op) shared_.offer(step, *op);
    return op;
  }

  bool lies_in_arena(const Edge& edge) const {
    if (edge.constant) return false;
    const Block& block = *placed_.at(&edge);
    return block.feed < 0 && block.constant == nullptr;
  }

  Block& allocate(std::size_t bytes) {
    return blocks_.emplace_back(Block{.offset = layout_.allocate(bytes), .bytes = bytes});
  }

  Block& place(const Edge& edge, Block& block) {
    block.owner().uses += edge.uses;
    return *(placed_[&edge] = &block);
  }

  Block& block_of(const Edge& edge) {
    if (!edge.constant) return *placed_.at(&edge);
    return blocks_.emplace_back(
        Block{.constant = plan_.constants_.emplace_back(*edge.constant).bytes()});
  }

  Block& choose_block(const Step& step, const Operator& op, int output) {
    if (op.stretches) {
      Block& whole = block_of(step.input(op.stretches->input));
      return blocks_.emplace_back(Block{.offset = whole.offset + op.stretches->byte_offsets[output],
                                        .whole = &whole.owner()});
    }
    if (!op.run) return block_of(step.input(output));
    const std::size_t bytes =
        checked_byte_size(step.output(output).dtype, step.output(output).shape);
    for (const int input : op.in_place) {
      if (output > 0 || step.input(input).constant) continue;
      Block& block = block_of(step.input(input));
      if (block.uses == 1 && block.bytes == bytes) return block;
    }
    return allocate(bytes);
  }

  std::byte* address_of(const Block& block) const {
    return block.constant != nullptr ? block.constant : plan_.arena_.get() + block.offset;
  }

  Tensor result_tensor(const Edge& result) {
    if (result.constant) return *result.constant;
    const Block& block = block_of(result);
    if (block.feed < 0) {
      return Tensor::over(result.dtype, result.shape, {plan_.arena_, address_of(block)});
    }
    plan_.fed_results_.push_back({plan_.results_.size(), block.feed});
    Tensor copy(result.dtype, result.shape);
    plan_.fed_result_elements_.insert(copy.bytes());
    return copy;
  }

  Plan& plan_;
  ArenaLayout layout_;
  SharedOperators shared_;
  std::deque<Block> blocks_;
  std::unordered_map<const Edge*, Block*> placed_;
  std::vector<Block*> operands_;
  std::size_t hinted_ = 0;  ///< How many of the tasks know their `next_weights`.
};

Plan::Plan(Program program, const Target& target)
    : team_(target.threads), inputs_(program.feeds.size()) {
  Builder builder(*this, program.feeds);
  const Target own_target = target;  // Each plan has its own spare bytes.
  // Each step goes once it is added, and with it any folded weights that are now packed.
  for (; !program.steps.empty(); program.steps.pop_front()) {
    builder.add(program.steps.front(), own_target);
  }
  builder.finish(program.results);
}

std::span<const Tensor> Plan::run(std::span<const Tensor> inputs,
                                  std::vector<std::int64_t>* step_ns) {
  const auto overlaps = [](const std::byte* at, const std::byte* start, std::size_t bytes) {
    return !std::less()(at, start) && std::less()(at, start + bytes);
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // A result of the last run may come back as an input, and this run would overwrite it.
    const bool is_ours = overlaps(inputs[i].bytes(), arena_.get(), arena_bytes_) ||
                         fed_result_elements_.contains(inputs[i].bytes());
    inputs_[i] = is_ours ? inputs[i].clone() : inputs[i];
  }
  for (const FeedUse& use : fed_addresses_) addresses_[use.index] = inputs_[use.feed].bytes();

  team_.run([this, step_ns] { run_tasks(step_ns); });
  for (const FeedUse& use : fed_results_) {
    results_[use.index].copy_from(0, inputs_[use.feed], 0, inputs_[use.feed].size());
  }
  return results_;
}

void Plan::run_tasks(std::vector<std::int64_t>* step_ns) {
  for (const Task& task : tasks_) {
    if (step_ns != nullptr) step_ns->push_back(0);
    // A step that goes through large weights leaves none of the plan in the cache.
    const Task& later = (&task)[std::min<std::ptrdiff_t>(2, &tasks_.back() - &task)];
    __builtin_prefetch(&later.run);
    __builtin_prefetch(&later.next_weights);
    if (!task.run) continue;
    const std::int64_t start_ns = step_ns != nullptr ? steady_ns() : 0;
    const auto operands = std::span(addresses_).subspan(task.first_address);
    const Buffers buffers{operands.first(task.input_count),
                          operands.subspan(task.input_count, task.output_count),
                          operands[task.input_count + task.output_count], task.next_weights};
    if (task.borrowed) {
      task.run(buffers);  // The reference names the node itself.
    } else {
      with_context([&] { return task.label; }, [&] { task.run(buffers); });
    }
    if (step_ns != nullptr) step_ns->back() = steady_ns() - start_ns;
  }
}

std::int64_t Plan::borrowed_count() const {
  return std::count_if(tasks_.begin(), tasks_.end(), std::mem_fn(&Task::borrowed));
}

}  // namespace assay::optimized
