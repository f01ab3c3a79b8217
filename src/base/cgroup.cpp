#include "base/cgroup.hpp"

#include <algorithm>
#include <fstream>

namespace gpualign {
namespace {

// "No limit" is spelled "max" or -1, and a controller that is off has no file: all give 0.
std::uint64_t next_limit(std::istream&& file) {
  std::int64_t value = 0;
  return file >> value && value > 0 ? static_cast<std::uint64_t>(value) : 0;
}

void tighten(CgroupLimits& limits, const std::string& folder) {
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
    const std::uint64_t bytes = next_limit(std::ifstream(folder + name));
    if (bytes > 0) limits.memory_bytes = std::min(limits.memory_bytes, bytes);
  }
  std::uint64_t quota = 0;
  std::uint64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    quota = next_limit(std::ifstream(folder + "/cpu.cfs_quota_us"));
    period = next_limit(std::ifstream(folder + "/cpu.cfs_period_us"));
  }
  if (quota > 0 && period > 0) {
    limits.cores = std::min(limits.cores, static_cast<unsigned>((quota + period - 1) / period));
  }
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& membership, const std::string& mount) {
  CgroupLimits limits;
  std::ifstream groups(membership);
  std::string hierarchy;
  std::string controllers;  // empty in version 2
  std::string path;
  while (std::getline(groups, hierarchy, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    std::string root = mount;
    root.append("/").append(controllers);
    for (;; path.resize(path.rfind('/'))) {
      tighten(limits, root + path);
      if (path.find('/') == std::string::npos) break;
    }
  }
  return limits;
}

}  // namespace gpualign
