// Random numbers that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>

namespace gpualign::simulate {

// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // An independent stream that depends only on this one's state and on `key`.
  [[nodiscard]] Random branch(std::uint64_t key) const {
    return Random(Random(state_ ^ Random(key).next()).next());
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t below(std::uint64_t limit) { return next() % limit; }
  // Both ends included.
  std::uint64_t between(std::uint64_t low, std::uint64_t high) {
    return low + below(high - low + 1);
  }
  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return uniform(0, 1) < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace gpualign::simulate
