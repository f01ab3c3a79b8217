#include "gpualign/devices.hpp"

#include <algorithm>
#include <numeric>

#include "device.cuh"
#include "gpualign/error.hpp"

namespace gpualign {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

int count_gpus() {
  int driver = 0;
  cuda::check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  if (driver == 0) throw GpuError("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw GpuError("the NVIDIA driver is too old: it supports CUDA " + version_text(driver) +
                   " and this build uses CUDA " + version_text(CUDART_VERSION));
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    throw GpuError("no CUDA device is visible");
  }
  cuda::check(status, "looking for devices");
  return count;
}

GpuInfo describe(int ordinal) {
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, ordinal), "reading a card's properties");
  int watchdog = 0;
  cuda::check(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, ordinal),
              "reading a card's properties");
  // A card that is full, or held exclusively by another process, has nothing free for us.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  if (cudaSetDevice(ordinal) != cudaSuccess ||
      cudaMemGetInfo(&free_bytes, &total_bytes) != cudaSuccess) {
    cudaGetLastError();
    free_bytes = 0;
  }
  return {ordinal, properties.name, free_bytes, properties.totalGlobalMem, watchdog != 0};
}

}  // namespace

std::vector<GpuInfo> list_gpus() {
  std::vector<GpuInfo> gpus;
  for (int ordinal = 0, count = count_gpus(); ordinal < count; ++ordinal) {
    gpus.push_back(describe(ordinal));
  }
  return gpus;
}

std::vector<int> select_gpus(const DeviceOptions& options) {
  const int count = count_gpus();
  if (options.kind == DeviceOptions::Kind::kAllGpus) {
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  for (const int ordinal : options.ordinals) {
    if (ordinal >= count) {
      throw InputError("--device " + std::to_string(ordinal) + ": the visible GPUs are 0 to " +
                       std::to_string(count - 1) + " (see --list-devices)");
    }
  }
  if (!options.ordinals.empty()) return options.ordinals;
  if (count == 1) return {0};
  const std::vector<GpuInfo> gpus = list_gpus();
  const auto by_free_memory = [](const GpuInfo& a, const GpuInfo& b) {
    return a.free_bytes < b.free_bytes;
  };
  const int chosen = std::max_element(gpus.begin(), gpus.end(), by_free_memory)->ordinal;
  // Asking made a context on each card, which would hold its memory and perhaps lock others out.
  for (const GpuInfo& gpu : gpus) {
    if (gpu.ordinal == chosen || gpu.free_bytes == 0) continue;
    cuda::check(cudaSetDevice(gpu.ordinal), "leaving a card");
    cuda::check(cudaDeviceReset(), "leaving a card");
  }
  cuda::check(cudaSetDevice(chosen), "selecting the card");
  return {chosen};
}

}  // namespace gpualign
