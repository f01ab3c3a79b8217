#include "cuda/runtime/card_choice.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <exception>

namespace gpualign::cuda {
namespace {

// More than a context takes of a card's memory.
constexpr std::uint64_t kContextBytes = std::uint64_t{1} << 30;

[[noreturn]] void refuse(const GpuInfo& gpu) {
  throw NoGpuError(fmt::format("GPU {} ({}) {}", gpu.ordinal, gpu.name, gpu.obstacle));
}

// A context is slow to make, and locks others out of a card in exclusive mode. So the most
// promising card is tried first, and another only if it may turn out better.
int emptiest(std::vector<GpuInfo> gpus, const CardAccess& access) {
  for (GpuInfo& gpu : gpus) gpu.free_bytes = access.peek(gpu.ordinal).value_or(gpu.total_bytes);
  std::ranges::stable_sort(gpus, std::greater(), &GpuInfo::free_bytes);
  int best = -1;
  std::uint64_t best_bytes = 0;
  std::exception_ptr first_refusal;
  for (const GpuInfo& gpu : gpus) {
    if (best >= 0 && best_bytes + kContextBytes >= gpu.free_bytes) break;
    try {
      const std::uint64_t bytes = access.open(gpu.ordinal);
      const bool better = best < 0 || bytes > best_bytes;
      if (best >= 0) access.close(better ? best : gpu.ordinal);
      if (better) best = gpu.ordinal;
      best_bytes = std::max(best_bytes, bytes);
    } catch (const Error&) {
      if (!first_refusal) first_refusal = std::current_exception();
    }
  }
  if (best < 0) std::rethrow_exception(first_refusal);
  return best;
}

}  // namespace

std::string capability_obstacle(int capability, int least) {
  if (capability >= least) return "";
  return fmt::format("has compute capability {}.{}, and this build needs {}.{} or higher",
                     capability / 10, capability % 10, least / 10, least % 10);
}

std::vector<int> choose_cards(std::vector<GpuInfo> gpus, const DeviceOptions& options,
                              const CardAccess& access) {
  for (const std::size_t ordinal : options.ordinals) {
    if (ordinal >= gpus.size()) {
      throw InputError(fmt::format("--device {}: the visible GPUs are 0 to {} (see --list-devices)",
                                   ordinal, gpus.size() - 1));
    }
    if (!gpus[ordinal].obstacle.empty()) refuse(gpus[ordinal]);
  }
  if (!options.ordinals.empty()) return options.ordinals;
  const auto unusable = [](const GpuInfo& gpu) { return !gpu.obstacle.empty(); };
  if (std::ranges::all_of(gpus, unusable)) refuse(gpus.front());
  std::erase_if(gpus, unusable);
  if (gpus.size() > 1 && options.kind != DeviceOptions::Kind::kAllGpus) {
    return {emptiest(std::move(gpus), access)};
  }
  std::vector<int> ordinals(gpus.size());
  std::ranges::transform(gpus, ordinals.begin(), &GpuInfo::ordinal);
  return ordinals;
}

}  // namespace gpualign::cuda
