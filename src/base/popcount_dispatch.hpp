#pragma once

// In a build for tests, the second, flattened copy takes longer to compile than it saves.
#if defined(__x86_64__) && defined(NDEBUG)
#define GPUALIGN_DISPATCH_POPCOUNT
#endif

namespace gpualign {

#ifdef GPUALIGN_DISPATCH_POPCOUNT
template <typename Body>
__attribute__((target("popcnt"), flatten)) auto run_with_popcnt(const Body& body) {
  return body();
}
#endif

// Runs `body` compiled for the processor's population count instruction, if it has one.
template <typename Body>
auto with_fast_popcount(const Body& body) {
#ifdef GPUALIGN_DISPATCH_POPCOUNT
  if (__builtin_cpu_supports("popcnt")) return run_with_popcnt(body);
#endif
  return body();
}

}  // namespace gpualign
