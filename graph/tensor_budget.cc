#include "graph/tensor_budget.h"

#include <utility>

#include "base/fail.h"

namespace assay {
namespace {

thread_local TensorBudget* current_budget = nullptr;

}  // namespace

TensorBudget::TensorBudget(std::int64_t bytes)
    : limit_(bytes),
      held_(std::make_shared<std::atomic<std::int64_t>>(0)),
      outer_(std::exchange(current_budget, this)) {}

TensorBudget::~TensorBudget() { current_budget = outer_; }

TensorBudget::Charge::Charge(std::size_t bytes) : bytes_(static_cast<std::int64_t>(bytes)) {
  if (current_budget == nullptr) return;
  if (bytes_ > current_budget->limit_ - *current_budget->held_) {
    bad_input("the tensors that are held at one time are above the limit of {} bytes",
              current_budget->limit_);
  }
  held_ = current_budget->held_;
  *held_ += bytes_;
}

TensorBudget::Charge::~Charge() {
  if (held_) *held_ -= bytes_;
}

}  // namespace assay
