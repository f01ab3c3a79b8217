#include "counting/feature_index.hpp"

#include <numeric>
#include <tuple>

#include "base/text.hpp"

namespace gpualign::counting {
namespace {

using Interval = FeatureIndex::Interval;

// A gene's transcripts repeat most of its exons. Gives the joined intervals by start.
std::vector<Interval> join_within_rows(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, [](const Interval& a, const Interval& b) {
    return std::tie(a.row, a.strand, a.start) < std::tie(b.row, b.strand, b.start);
  });
  std::vector<Interval> joined;
  for (const Interval& next : intervals) {
    if (!joined.empty() && joined.back().row == next.row && joined.back().strand == next.strand &&
        joined.back().end >= next.start) {
      joined.back().end = std::max(joined.back().end, next.end);
    } else {
      joined.push_back(next);
    }
  }
  std::ranges::sort(joined, {}, &Interval::start);
  return joined;
}

// As in featureCounts, "chr1" and "1" stand for each other.
std::optional<std::uint32_t> find_chromosome(const NameTable& chromosomes, std::string_view name) {
  if (const auto same = chromosomes.find(name)) return same;
  if (name.starts_with("chr")) return chromosomes.find(name.substr(3));
  return name.size() <= 2 ? chromosomes.find("chr" + std::string(name)) : std::nullopt;
}

}  // namespace

FeatureIndex::FeatureIndex(const Annotation& annotation, bool row_per_feature,
                           std::span<const std::string> references) {
  std::vector<std::vector<Interval>> by_chromosome(annotation.chromosomes.size());
  for (std::uint32_t i = 0; i < annotation.features.size(); ++i) {
    const Feature& feature = annotation.features[i];
    by_chromosome[feature.chromosome].push_back(
        {feature.start, feature.end + 1, row_per_feature ? i : feature.gene, feature.strand});
  }
  for (std::vector<Interval>& intervals : by_chromosome) {
    chromosomes_.push_back(into_bins(join_within_rows(std::move(intervals))));
  }
  chromosomes_.emplace_back();
  for (const std::string& name : references) {
    chromosome_of_.push_back(find_chromosome(annotation.chromosomes, first_word(name))
                                 .value_or(annotation.chromosomes.size()));
  }
}

bool FeatureIndex::covers_a_reference() const {
  return std::ranges::any_of(chromosome_of_, [&](auto i) { return chromosomes_[i].bins() != 0; });
}

FeatureIndex::Chromosome FeatureIndex::into_bins(const std::vector<Interval>& intervals) {
  // The narrowest bins that keep the memory in proportion to the number of intervals.
  constexpr std::size_t kMostBinsPerInterval = 4;
  constexpr std::size_t kMostCopiesPerInterval = 2;
  const std::uint32_t last = std::ranges::max(intervals, {}, &Interval::end).end - 1;
  unsigned shift = 0;
  const auto copies = [&] {
    std::size_t count = 0;
    for (const Interval& one : intervals)
      count += ((one.end - 1) >> shift) - (one.start >> shift) + 1;
    return count;
  };
  while (last >> shift > kMostBinsPerInterval * intervals.size() ||
         copies() > kMostCopiesPerInterval * intervals.size()) {
    ++shift;
  }
  const auto for_each_bin = [&](const Interval& interval, const auto& visit) {
    for (auto bin = interval.start >> shift; bin <= (interval.end - 1) >> shift; ++bin) visit(bin);
  };

  Chromosome chromosome{shift, std::vector<std::uint32_t>((last >> shift) + 2),
                        std::vector<Interval>(copies())};
  std::vector<std::uint32_t>& starts = chromosome.bin_starts;
  for (const Interval& one : intervals) for_each_bin(one, [&](auto bin) { ++starts[bin + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> next = starts;
  for (const Interval& one : intervals) {
    for_each_bin(one, [&](auto bin) { chromosome.intervals[next[bin]++] = one; });
  }
  return chromosome;
}

}  // namespace gpualign::counting
