// The host's side of a time slice (time_slice.cuh).
#pragma once

#include "cuda/runtime/device.hpp"
#include "gpualign/bits.hpp"

namespace gpualign::cuda {

inline constexpr u32 kWarpThreads = 32;
inline constexpr u32 kBlockThreads = 4 * kWarpThreads;
// Every thread draws one ticket too many, and the counter must not wrap.
inline constexpr u32 kMostTickets = u32{1} << 31;

// In device memory. The host resets it before each launch and reads it afterwards.
struct SliceState {
  unsigned long long start_ns = 0;
  unsigned long long steps = 0;
  u32 next_ticket = 0;  // tickets stand for the queued reads or rows
  u32 any_parked = 0;
};

struct SliceSetup {
  u32* parked;  // word i of every thread's worker, then word i + 1
  u32* is_parked;
  u32 nanoseconds;
  u32 decide_threshold;  // the share of a warp, out of 32, that waits before it decides
};

// The rest of --kernel-ms is left for the last round of work, and for parking.
inline u32 slice_nanoseconds(const Device& device, u32 microseconds = kSliceMicroseconds) {
  return static_cast<u32>(lesser(1e3 * microseconds, 1e6 * device.kernel_ms() / 2));
}

// Where the threads of one kernel wait between launches.
class Parking {
 public:
  Parking(Device& device, u32 blocks, std::size_t worker_bytes)
      : blocks_(blocks),
        workers_(device, threads() * worker_bytes / sizeof(u32), "parked threads"),
        flags_(device, threads(), "parked threads") {
    device.zero(workers_.data(), workers_.bytes());
    device.zero(flags_.data(), flags_.bytes());
  }

  [[nodiscard]] u32 blocks() const { return blocks_; }
  [[nodiscard]] std::size_t threads() const { return std::size_t{blocks_} * kBlockThreads; }
  [[nodiscard]] std::size_t bytes() const { return workers_.bytes() + flags_.bytes(); }
  [[nodiscard]] SliceSetup setup(u32 nanoseconds, u32 decide_threshold) const {
    return {workers_.data(), flags_.data(), nanoseconds, decide_threshold};
  }

 private:
  u32 blocks_;
  DeviceArray<u32> workers_;
  DeviceArray<u32> flags_;
};

}  // namespace gpualign::cuda
