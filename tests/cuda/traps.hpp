// Makes CUDA calls fail on demand. traps.cu does it.
#pragma once

#include <atomic>

namespace gpualign::testing {

// Fails one call, counted from 1, or all from there on.
struct Trap {
  std::atomic<unsigned> calls = 0;
  std::atomic<unsigned> failing_call = 0;
  std::atomic<bool> stays_sprung = false;

  void set(unsigned call) {
    calls = 0;
    failing_call = call;
  }
  bool springs() {
    const unsigned call = ++calls;
    return failing_call != 0 && (stays_sprung ? call >= failing_call : call == failing_call);
  }
};

inline Trap allocations;
inline Trap launches;
inline std::atomic<bool> cuda_cannot_start = false;
inline std::atomic<bool> cards_are_held = false;
inline std::atomic<bool> pinning_fails = false;
inline std::atomic<unsigned> pinnings_refused = 0;

}  // namespace gpualign::testing
