// Finding and opening GPUs. Needs no CUDA header; a build without nvcc finds none.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/command_line.hpp"
#include "base/error.hpp"

namespace gpualign {

namespace cuda {
class Device;
}

// Other kernels run, jobs start and finished ones are noticed only between launches.
inline constexpr std::uint32_t kSliceMicroseconds = 4000;

struct DeviceOptions {
  enum class Kind : std::uint8_t { kAuto, kCpu, kGpu, kAllGpus };
  Kind kind = Kind::kAuto;
  std::vector<int> ordinals;  // with kGpu; empty: the one with most free memory
  double kernel_ms = 100;
  std::optional<std::uint64_t> memory_cap_bytes;  // --gpu-memory
};

// --device, --kernel-ms and --gpu-memory.
void declare_device_options(CommandLine& line, DeviceOptions& options);

struct LaunchStats {
  std::uint64_t launches = 0;
  double kernel_seconds = 0;
  double longest_launch_ms = 0;
  std::string longest_launch_kernel;
};

struct DeviceStats {
  std::string name;      // "cpu", or the card's name
  LaunchStats launches;  // every kernel, index preparation included
  double search_kernel_seconds = 0;
  std::uint64_t search_steps = 0;  // each one or two random reads of the index
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t reads_rerun = 0;  // searched again with more memory
};

// No card can be used. Unlike after a fault, --device auto then takes the CPU.
struct NoGpuError : GpuError {
  using GpuError::GpuError;
};

struct GpuInfo {
  int ordinal = 0;
  std::string name;
  std::uint64_t free_bytes = 0;
  std::uint64_t total_bytes = 0;
  bool watchdog = false;
  std::string obstacle;  // why this program cannot use it, if it cannot
};

// The visible GPUs. Throws NoGpuError with the cause (no driver, driver too old, no device, no
// memory to start CUDA, built without it) if there is none.
[[nodiscard]] std::vector<GpuInfo> list_gpus();

// The ordinals that `options` ask for; never empty. Throws NoGpuError, MemoryError if memory is all
// that is lacking, and InputError for an ordinal that does not exist.
[[nodiscard]] std::vector<int> select_gpus(const DeviceOptions& options);

// A run's cards; none for the CPU. Its stages share each card's order of launches, time limit and
// memory budget.
using Cards = std::vector<std::shared_ptr<cuda::Device>>;

[[nodiscard]] Cards open_cards(const DeviceOptions& options, const std::vector<int>& ordinals);

// Another process may take memory between our planning and our allocating. So `attempt` is called
// with ever larger divisors for what it would like to have, until it throws no MemoryError.
template <typename Attempt>
void with_less_memory_if_need_be(const Attempt& attempt) {
  constexpr std::uint64_t kLastDivisor = 512;
  for (std::uint64_t divisor = 1;; divisor *= 8) {
    try {
      return attempt(divisor);
    } catch (const MemoryError&) {
      if (divisor == kLastDivisor) throw;
    }
  }
}

}  // namespace gpualign
