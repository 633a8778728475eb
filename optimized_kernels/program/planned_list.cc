#include "optimized_kernels/program/planned_list.h"

#include <algorithm>

#include "base/fail.h"
#include "optimized_kernels/program/unrolling.h"

namespace assay::optimized {

EdgePtr EdgeSequence::at(std::int64_t index) const {
  require(0 <= index && index < size_, "index {} is out of range for {} elements", index, size_);
  if (index >= std::ssize(storage_->entries)) return nullptr;
  const Entry& entry = storage_->entries[index];
  return entry.write <= writes_ ? entry.edge : nullptr;
}

std::int64_t EdgeSequence::set(std::int64_t index, EdgePtr edge) {
  const bool must_copy = at(index) != nullptr || storage_->writes != writes_;
  if (must_copy) {
    Storage own;
    for (std::int64_t i = 0; i < size_; ++i) own.entries.push_back({at(i)});
    storage_ = std::make_shared<Storage>(std::move(own));
  }
  if (index >= std::ssize(storage_->entries)) storage_->entries.resize(index + 1);
  writes_ = ++storage_->writes;
  storage_->entries[index] = {std::move(edge), writes_};
  return must_copy ? size_ : 0;
}

void EdgeSequence::grow_to(std::int64_t size) {
  constexpr std::int64_t kMostElements = 1 << 16;
  require(0 <= size && size <= kMostElements, "a plan holds no list of {} elements", size);
  size_ = std::max(size_, size);
}

void refuse_if_list(const Fate& fate) {
  if (fate.list) throw Refusal{fate.list->origin};
}

}  // namespace assay::optimized
