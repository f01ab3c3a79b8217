#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace gpualign {

struct CgroupLimits {
  unsigned cores = std::numeric_limits<unsigned>::max();
  std::uint64_t memory_bytes = std::numeric_limits<std::uint64_t>::max();
};

// The tightest limits on this process's cgroup and its ancestors, in version 1 or 2.
[[nodiscard]] CgroupLimits read_cgroup_limits(const std::string& membership = "/proc/self/cgroup",
                                              const std::string& mount = "/sys/fs/cgroup");

}  // namespace gpualign
