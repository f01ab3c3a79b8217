// Which cards a run takes. Needs no CUDA header.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime/devices.hpp"

namespace gpualign::cuda {

// What choosing asks of a card, given by its ordinal. Tests stand in for it.
struct CardAccess {
  // Its free bytes, if they can be learned without a context.
  std::function<std::optional<std::uint64_t>(int)> peek;
  // Makes a context and gives the free bytes. Throws NoGpuError or MemoryError.
  std::function<std::uint64_t(int)> open;
  std::function<void(int)> close;
};

// Empty if code for the capability `least` or later may run on the card. 7.5 is written 75.
[[nodiscard]] std::string capability_obstacle(int capability, int least);

// select_gpus, among `gpus`, which are all the visible ones in order.
[[nodiscard]] std::vector<int> choose_cards(std::vector<GpuInfo> gpus, const DeviceOptions& options,
                                            const CardAccess& access);

}  // namespace gpualign::cuda
