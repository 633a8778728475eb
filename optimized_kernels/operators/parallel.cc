#include "optimized_kernels/operators/parallel.h"

namespace assay::optimized {

void run_shares(int threads, int shares, const void* context, void (*run)(const void*, int)) {
  // The team keeps one size, since OpenMP would end and restart threads to change it.
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int share = 0; share < shares; ++share) run(context, share);
}

}  // namespace assay::optimized
