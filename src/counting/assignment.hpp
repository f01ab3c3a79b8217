// featureCounts' rules for giving a read, or a pair, to the rows that it overlaps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "counting/feature_index.hpp"
#include "counting/feature_options.hpp"
#include "counting/sample_counts.hpp"
#include "records/bam_view.hpp"

namespace gpualign::counting {

// For one thread.
class Assigner {
 public:
  Assigner(const FeatureOptions& options, const FeatureIndex& index, SampleCounts& counts)
      : options_(options), index_(index), counts_(counts) {}

  // `unit` is a record, or two mates in file order.
  void count(std::span<const BamView> unit) { counts_.note(assign(unit)); }

 private:
  struct Overlap {
    std::uint32_t row;
    std::uint64_t start;  // both with the reference in the upper half
    std::uint64_t end;
    unsigned record_bit;
  };
  struct Candidate {
    std::uint32_t row;
    std::uint32_t votes;
  };

  Status assign(std::span<const BamView> unit);
  // These give kAssigned for no objection, and raise `hits` to the NH of what they look at.
  Status check_unit(std::span<const BamView> unit, std::int64_t& hits) const;
  Status check_record(BamView record, std::int64_t& hits) const;
  void find_overlaps(BamView record, unsigned record_bit);
  void find_candidates();
  Status reward_winners(std::uint64_t amount);

  const FeatureOptions& options_;
  const FeatureIndex& index_;
  SampleCounts& counts_;
  std::vector<Overlap> overlaps_;
  std::vector<Candidate> candidates_;
};

}  // namespace gpualign::counting
