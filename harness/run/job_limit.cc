#include "harness/run/job_limit.h"

#include <climits>

#include "base/resources.h"

namespace assay::harness {

JobLimit find_job_limit(std::span<const BackendSpec> backends) {
  // A thread's stack and its arena in malloc reserve 72 MiB before any case is read.
  constexpr std::int64_t kMemoryOfAJob = 128 << 20;
  // The standard streams, those that were inherited, and a report.
  constexpr std::int64_t kSpareDescriptors = 16;
  // A job has its suite open, and holds both ends of the pipes of a worker that is starting.
  constexpr std::int64_t kPipes = backends::ChildProcess::kDescriptors;
  const std::int64_t workers = std::ranges::count(backends, false, &BackendSpec::is_reference);
  const std::int64_t descriptors_of_a_job = 2 + kPipes * (workers + 1);

  const std::int64_t by_memory = usable_memory() / kMemoryOfAJob;
  const std::int64_t by_descriptors =
      (usable_descriptors() - kSpareDescriptors) / descriptors_of_a_job;
  return {
      static_cast<int>(std::clamp<std::int64_t>(std::min(by_memory, by_descriptors), 1, INT_MAX)),
      by_memory < by_descriptors ? "memory" : "open files"};
}

}  // namespace assay::harness
