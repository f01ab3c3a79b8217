// Finding GPUs. Needs no CUDA header; a build without nvcc finds none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpualign/options.hpp"

namespace gpualign {

struct GpuInfo {
  int ordinal = 0;
  std::string name;
  std::uint64_t free_bytes = 0;
  std::uint64_t total_bytes = 0;
  bool watchdog = false;
};

// The visible GPUs. Throws GpuError with the cause (no driver, driver too old, no device, built
// without CUDA) if there is none.
[[nodiscard]] std::vector<GpuInfo> list_gpus();

// The ordinals that `options` ask for; never empty. Throws as list_gpus does, and InputError for
// an ordinal that does not exist.
[[nodiscard]] std::vector<int> select_gpus(const DeviceOptions& options);

}  // namespace gpualign
