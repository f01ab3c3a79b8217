#include "base/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/cgroup.hpp"

namespace gpualign {
namespace {

// Read once: it takes dozens of files, which a run of a few milliseconds would notice.
const CgroupLimits& own_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cores, own_limits().cores));
}

std::uint64_t usable_memory_bytes() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                        static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return std::min(physical, own_limits().memory_bytes);
}

std::uint64_t peak_host_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, kUnits[unit]);
}

void widen_pipe(int descriptor) {
  fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
}

void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      next = count;
      const std::lock_guard lock(failure_mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  {
    std::vector<std::jthread> helpers;
    guarded([&] {
      while (helpers.size() + 1 < std::min<std::size_t>(threads, count)) {
        helpers.emplace_back([&] { guarded(work); });
      }
      work();
    });
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gpualign
