#include "cuda/runtime/devices.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "cuda/runtime/card_choice.hpp"
#include "cuda/runtime/device.hpp"

namespace gpualign {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int count_gpus() {
  int driver = 0;
  cuda::check_start(cudaDriverGetVersion(&driver), "CUDA");
  if (driver == 0) throw NoGpuError("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw NoGpuError("the NVIDIA driver is too old: it supports CUDA " + version_text(driver) +
                     " and this build uses CUDA " + version_text(CUDART_VERSION));
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    throw NoGpuError("no CUDA device is visible");
  }
  cuda::check_start(status, "CUDA");
  return count;
}

// Makes no context, and so leaves out the free memory.
std::vector<GpuInfo> describe_gpus() {
  std::vector<GpuInfo> gpus;
  for (int ordinal = 0, count = count_gpus(); ordinal < count; ++ordinal) {
    cudaDeviceProp card{};
    int watchdog = 0;
    int mode = cudaComputeModeDefault;
    cuda::check_start(cudaGetDeviceProperties(&card, ordinal), "CUDA");
    cuda::check_start(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, ordinal),
                      "CUDA");
    cuda::check_start(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal), "CUDA");
    gpus.push_back(
        {ordinal, card.name, 0, card.totalGlobalMem, watchdog != 0,
         mode == cudaComputeModeProhibited
             ? "has its compute mode set to prohibited"
             : cuda::capability_obstacle(10 * card.major + card.minor, cuda::least_capability())});
  }
  return gpus;
}

// Asks NVML, which comes with the driver, so it is loaded only now. Its calls give 0 on success.
std::optional<std::uint64_t> peek_at_free_bytes(int ordinal) {
  struct Memory {
    unsigned long long total, free, used;
  };
  static void* const nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  const auto call = [](const char* name, auto... arguments) {
    void* function = nvml == nullptr ? nullptr : dlsym(nvml, name);
    return function != nullptr &&
           reinterpret_cast<int (*)(decltype(arguments)...)>(function)(arguments...) == 0;
  };
  static const bool started = call("nvmlInit_v2");
  cudaDeviceProp properties{};
  char address[32] = {};
  void* card = nullptr;
  Memory memory{};
  const bool known = started && cudaGetDeviceProperties(&properties, ordinal) == cudaSuccess &&
                     cudaDeviceGetPCIBusId(address, sizeof address, ordinal) == cudaSuccess &&
                     call("nvmlDeviceGetHandleByPciBusId_v2", address, &card) &&
                     call("nvmlDeviceGetMemoryInfo", card, &memory);
  // Of a card that is split by MIG, NVML describes the whole.
  if (!known || memory.free > properties.totalGlobalMem + memory.total / 16) return std::nullopt;
  return std::min<std::uint64_t>(memory.free, properties.totalGlobalMem);
}

void close_card(int ordinal) {
  cuda::check(cudaSetDevice(ordinal), "leaving a card");
  cuda::check(cudaDeviceReset(), "leaving a card");
}

}  // namespace

std::vector<GpuInfo> list_gpus() {
  std::vector<GpuInfo> gpus;
  try {
    gpus = describe_gpus();
  } catch (const MemoryError& error) {
    throw NoGpuError(error.what());
  }
  for (GpuInfo& gpu : gpus) {
    if (!gpu.obstacle.empty()) continue;
    try {
      const std::optional<std::uint64_t> peeked = peek_at_free_bytes(gpu.ordinal);
      gpu.free_bytes = peeked ? *peeked : cuda::open_card(gpu.ordinal);
      if (!peeked) close_card(gpu.ordinal);
    } catch (const Error& error) {
      gpu.obstacle = error.what();
    }
  }
  return gpus;
}

std::vector<int> select_gpus(const DeviceOptions& options) {
  return cuda::choose_cards(describe_gpus(), options,
                            {peek_at_free_bytes, cuda::open_card, close_card});
}

Cards open_cards(const DeviceOptions& options, const std::vector<int>& ordinals) {
  // All measure the free memory before any takes its share.
  Cards cards(ordinals.size());
  parallel_for(cards.size(), static_cast<unsigned>(cards.size()), [&](std::size_t i) {
    const auto sharers =
        static_cast<unsigned>(std::count(ordinals.begin(), ordinals.end(), ordinals[i]));
    cards[i] = std::make_shared<cuda::Device>(ordinals[i], options, sharers);
  });
  return cards;
}

}  // namespace gpualign
