#include "optimized_kernels/program/folding_budget.h"

#include "graph/fail.h"
#include "graph/limits.h"

namespace assay::optimized {

void FoldingBudget::keep(const Edge& edge) {
  if (!edge.constant || !seen_.insert(edge.constant->bytes()).second) return;
  bytes_ += static_cast<std::int64_t>(edge.constant->byte_size());
  if (bytes_ > size_limit()) {
    unsupported("with \"{}\", the plan's folded constants are above the size limit of {} bytes",
                edge.name, size_limit());
  }
}

}  // namespace assay::optimized
