#include "optimized_kernels/cpu/memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "base/fail.h"

namespace assay::optimized {

std::shared_ptr<std::byte> allocate_aligned(std::size_t bytes) {
  const bool huge = bytes >= kHugePage;
  const std::size_t alignment = huge ? kHugePage : kCacheLine;
  void* memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (memory == nullptr) fail("out of memory for {} bytes", bytes);
  // Huge pages spare the TLB. This is only advice, so its failure does not matter.
  if (huge) madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace assay::optimized
