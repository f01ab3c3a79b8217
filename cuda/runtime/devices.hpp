// Finding GPUs. Needs no CUDA header; a build without nvcc finds none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpualign/error.hpp"
#include "gpualign/options.hpp"

namespace gpualign {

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

}  // namespace gpualign
