#pragma once

#include <cstdint>
#include <filesystem>

// What this process may use of its machine.
namespace assay {

/// For one job of a backend. OpenMP ends the process if it cannot start them all.
inline constexpr int kMaxThreads = 1024;

/// A value where nothing sets a limit.
inline constexpr std::int64_t kUnlimited = INT64_MAX;

struct CgroupLimits {
  /// The CPU quota, rounded up.
  std::int64_t cores = kUnlimited;
  std::int64_t memory_bytes = kUnlimited;
};

/// The tightest of this process's cgroups and their ancestors, of either version. `root` is what
/// holds proc/ and sys/.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// By its affinity and its cgroups' quota. At least 1.
int usable_cores();
/// In bytes, by its resource limits and its cgroups.
std::int64_t usable_memory();
/// How many it may have open.
std::int64_t usable_descriptors();

}  // namespace assay
