#include "base/resources.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace assay {
namespace {

/// The number at `position` in the file. "max", -1 and a missing file all mean that there is none.
std::int64_t read_limit(const std::filesystem::path& path, int position = 0) {
  std::ifstream file(path);
  std::int64_t number = 0;
  for (int i = 0; i <= position; ++i) file >> number;
  return file && number > 0 ? number : kUnlimited;
}

void tighten(CgroupLimits& limits, const std::filesystem::path& group) {
  const std::int64_t quota =
      std::min(read_limit(group / "cpu.max"), read_limit(group / "cpu.cfs_quota_us"));
  const std::int64_t period =
      std::min(read_limit(group / "cpu.max", 1), read_limit(group / "cpu.cfs_period_us"));
  if (quota != kUnlimited) limits.cores = std::min(limits.cores, (quota - 1) / period + 1);
  limits.memory_bytes = std::min({limits.memory_bytes, read_limit(group / "memory.max"),
                                  read_limit(group / "memory.limit_in_bytes")});
}

std::int64_t soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<std::int64_t>(limit.rlim_cur);
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::filesystem::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:PATH. Version 1 mounts each list of controllers in a folder of that name.
    const std::size_t first = line.find(':'), second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    std::filesystem::path group =
        root / "sys/fs/cgroup" / line.substr(first + 1, second - first - 1);
    // A container may see its own group at the top, and nothing at PATH.
    tighten(limits, group);
    for (const auto& name : std::filesystem::path(line.substr(second + 1)).relative_path()) {
      tighten(limits, group /= name);
    }
  }
  return limits;
}

int usable_cores() {
  cpu_set_t allowed;
  const std::int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                 ? CPU_COUNT(&allowed)
                                 : std::int64_t{std::thread::hardware_concurrency()};
  return static_cast<int>(std::clamp<std::int64_t>(cores, 1, read_cgroup_limits().cores));
}

std::int64_t usable_memory() {
  return std::min(
      {soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA), read_cgroup_limits().memory_bytes});
}

std::int64_t usable_descriptors() { return soft_limit(RLIMIT_NOFILE); }

}  // namespace assay
