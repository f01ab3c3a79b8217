// What kernels need beside device.hpp.
#pragma once

#include "cuda/runtime/device.hpp"

namespace gpualign::cuda {

// The GPU's clock in nanoseconds, for kernels that stop at a deadline.
__device__ inline std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// How often now_ns ticks is left to each card, so the processor's cycles are counted as well.
// Only the block that made a Deadline may ask it.
struct Deadline {
  // About an H100's clock. A slower card overruns in proportion, if now_ns stands still.
  static constexpr std::uint64_t kCyclesPerNs = 2;

  std::uint64_t end_ns;
  std::uint64_t first_cycle;
  std::uint64_t cycles;

  [[nodiscard]] static __device__ Deadline after(std::uint64_t start_ns, std::uint64_t budget_ns) {
    return {start_ns + budget_ns, static_cast<std::uint64_t>(clock64()), kCyclesPerNs * budget_ns};
  }
  [[nodiscard]] __device__ bool passed(std::uint64_t now) const {
    return now >= end_ns || static_cast<std::uint64_t>(clock64()) - first_cycle >= cycles;
  }
};

}  // namespace gpualign::cuda
