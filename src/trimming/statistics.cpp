#include "trimming/statistics.hpp"

#include <algorithm>
#include <numeric>

namespace gpualign::trimming {

Removals& Removals::operator+=(const Removals& other) {
  for (std::size_t length = 0; length < other.counts.size(); ++length) {
    for (std::size_t errors = 0; errors < other.counts[length].size(); ++errors) {
      add(length, errors, other.counts[length][errors]);
    }
  }
  return *this;
}

std::uint64_t Removals::total() const {
  std::uint64_t sum = 0;
  for (const auto& by_errors : counts) sum = std::reduce(by_errors.begin(), by_errors.end(), sum);
  return sum;
}

TrimStatistics& TrimStatistics::operator+=(const TrimStatistics& other) {
  reads += other.reads;
  for (std::size_t i = 0; i < kFilterCount; ++i) discarded[i] += other.discarded[i];
  for (std::size_t mate = 0; mate < mates.size(); ++mate) {
    MateStatistics& sum = mates[mate];
    const MateStatistics& part = other.mates[mate];
    sum.input_bases += part.input_bases;
    sum.output_bases += part.output_bases;
    sum.quality_trimmed_bases += part.quality_trimmed_bases;
    sum.poly_a_bases += part.poly_a_bases;
    sum.with_adapter += part.with_adapter;
    sum.adapters.resize(std::max(sum.adapters.size(), part.adapters.size()));
    for (std::size_t i = 0; i < part.adapters.size(); ++i) {
      sum.adapters[i].front += part.adapters[i].front;
      sum.adapters[i].back += part.adapters[i].back;
    }
  }
  return *this;
}

std::uint64_t TrimStatistics::kept() const {
  return reads - std::reduce(discarded.begin(), discarded.end());
}

}  // namespace gpualign::trimming
