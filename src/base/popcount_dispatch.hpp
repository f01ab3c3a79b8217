#pragma once

namespace gpualign {

#if defined(__x86_64__)
template <typename Body>
__attribute__((target("popcnt"), flatten)) auto run_with_popcnt(const Body& body) {
  return body();
}
#endif

// Runs `body` compiled for the processor's population count instruction, if it has one.
template <typename Body>
auto with_fast_popcount(const Body& body) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("popcnt")) return run_with_popcnt(body);
#endif
  return body();
}

}  // namespace gpualign
