// What the machine and the scheduler allow this process, and small tools for using it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace gpualign {

// Cores within the CPU affinity and any cgroup quota; at least 1.
[[nodiscard]] unsigned usable_cores();

// The machine's memory, or a cgroup's limit if that is lower.
[[nodiscard]] std::uint64_t usable_memory_bytes();

[[nodiscard]] std::uint64_t peak_host_memory_bytes();

// For messages: "1.5 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

// Asks for 1 MiB, the most that Linux grants by default. It may be refused, and always is by a
// file.
void widen_pipe(int descriptor);

// Calls `task` with 0 .. count-1, in rising order of start, on up to `threads` threads, the
// caller's among them. After a throw no further task starts, and the first is rethrown here.
void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t)>& task);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace gpualign
