#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace assay {

/// While it lasts, the tensors that this thread makes may together hold at most `bytes` at a time.
class TensorBudget {
 public:
  /// Bytes that are taken from a budget until this is destroyed, which may be after the budget is.
  class Charge {
   public:
    /// Takes them from this thread's budget, if it has one. Throws if they are more than is left.
    explicit Charge(std::size_t bytes);
    Charge(Charge&&) = default;
    ~Charge();

   private:
    std::shared_ptr<std::atomic<std::int64_t>> held_;
    std::int64_t bytes_;
  };

  explicit TensorBudget(std::int64_t bytes);
  TensorBudget(const TensorBudget&) = delete;
  ~TensorBudget();

 private:
  std::int64_t limit_;
  std::shared_ptr<std::atomic<std::int64_t>> held_;
  TensorBudget* outer_;
};

}  // namespace assay
