// Finds the rows whose features overlap a stretch of a reference.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "counting/annotation.hpp"

namespace gpualign::counting {

class FeatureIndex {
 public:
  // Positions count from 1, and `end` is excluded.
  struct Interval {
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t row;
    char strand;
  };

  FeatureIndex(const Annotation& annotation, bool row_per_feature,
               std::span<const std::string> references);

  [[nodiscard]] bool covers_a_reference() const;

  // Calls `visit` once with each interval that shares a base with [start, end).
  template <typename Visit>
  void for_each_overlap(std::size_t reference, std::uint32_t start, std::uint32_t end,
                        const Visit& visit) const {
    const Chromosome& chromosome = chromosomes_[chromosome_of_[reference]];
    const unsigned shift = chromosome.bin_shift;
    const auto end_bin = std::min<std::size_t>(((end - 1) >> shift) + 1, chromosome.bins());
    for (std::size_t bin = start >> shift; bin < end_bin; ++bin) {
      for (std::size_t i = chromosome.bin_starts[bin]; i < chromosome.bin_starts[bin + 1]; ++i) {
        const Interval& interval = chromosome.intervals[i];
        if (interval.start >= end) break;
        const std::uint32_t first_shared = std::max(start, interval.start);
        if (interval.end > start && first_shared >> shift == bin) visit(interval);
      }
    }
  }

 private:
  // Cut into bins of equal width. Each lists the intervals that reach into it, by start.
  struct Chromosome {
    unsigned bin_shift = 0;
    std::vector<std::uint32_t> bin_starts{0};
    std::vector<Interval> intervals;

    [[nodiscard]] std::size_t bins() const { return bin_starts.size() - 1; }
  };

  static Chromosome into_bins(const std::vector<Interval>& intervals);

  std::vector<Chromosome> chromosomes_;  // and an empty one, for references without features
  std::vector<std::uint32_t> chromosome_of_;
};

}  // namespace gpualign::counting
