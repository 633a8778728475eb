#include "base/resources.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace assay {
namespace {

CgroupLimits limits_of(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "cgroups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const CgroupLimits limits = read_cgroup_limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(Cgroups, TheTightestAncestorDecides) {
  const CgroupLimits limits = limits_of({{"proc/self/cgroup", "0::/ci/job:1"},
                                         {"sys/fs/cgroup/ci/cpu.max", "250000 100000"},
                                         {"sys/fs/cgroup/ci/memory.max", "max"},
                                         {"sys/fs/cgroup/ci/job:1/cpu.max", "max 100000"},
                                         {"sys/fs/cgroup/ci/job:1/memory.max", "4096"}});
  EXPECT_EQ(limits.cores, 3);
  EXPECT_EQ(limits.memory_bytes, 4096);
}

TEST(Cgroups, AContainerOfVersionOneSeesItsOwnAtTheTop) {
  const CgroupLimits limits =
      limits_of({{"proc/self/cgroup", "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192"}});
  EXPECT_EQ(limits.cores, 2);
  EXPECT_EQ(limits.memory_bytes, 8192);
}

TEST(Cgroups, NeedNotSetALimit) {
  EXPECT_EQ(limits_of({}).memory_bytes, kUnlimited);
  EXPECT_EQ(limits_of({{"proc/self/cgroup", "4:cpu:/"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}})
                .cores,
            kUnlimited);
}

}  // namespace
}  // namespace assay
