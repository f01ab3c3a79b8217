#include "counting/assignment.hpp"

#include <algorithm>
#include <tuple>

namespace gpualign::counting {
namespace {

// featureCounts ignores what follows a record's tenth I, D or N.
constexpr unsigned kMostGaps = 10;

bool is_chimeric(BamView record) {
  return !record.has(bam::kUnmapped | bam::kMateUnmapped) &&
         (record.reference() != record.mate_reference() ||
          record.has(bam::kReverse) == record.has(bam::kMateReverse));
}

}  // namespace

Status Assigner::check_record(BamView record, std::int64_t& hits) const {
  if (options_.ignore_duplicates && record.has(bam::kDuplicate)) return Status::kDuplicate;
  if (record.has(bam::kUnmapped)) return Status::kAssigned;
  hits = std::max(hits, record.integer_tag("NH").value_or(1));
  if (hits > 1 && !options_.multi_mapping) return Status::kMultiMapping;
  if (options_.primary_only && record.has(bam::kSecondary)) return Status::kSecondary;
  return Status::kAssigned;
}

// The order of the checks is featureCounts', and shows in the summary.
Status Assigner::check_unit(std::span<const BamView> unit, std::int64_t& hits) const {
  // A record whose mate is missing still says where that lies.
  const BamView last = unit.back();
  const bool pair = options_.count_read_pairs && last.has(bam::kPaired);
  if (last.has(bam::kUnmapped) && (!pair || last.has(bam::kMateUnmapped))) return Status::kUnmapped;
  if (options_.both_mapped && (options_.paired || options_.count_read_pairs) &&
      (pair ? last.has(bam::kUnmapped | bam::kMateUnmapped) : !last.has(bam::kPaired))) {
    return Status::kSingleton;
  }
  if (pair && options_.no_chimeras && is_chimeric(last)) return Status::kChimera;

  const bool poor = std::max(last.mapq(), unit.front().mapq()) < options_.min_mapq;
  if (poor && !options_.count_read_pairs) return Status::kMappingQuality;
  if (const Status status = check_record(last, hits); status != Status::kAssigned) return status;
  if (poor) return Status::kMappingQuality;
  return unit.size() == 2 ? check_record(unit.front(), hits) : Status::kAssigned;
}

Status Assigner::assign(std::span<const BamView> unit) {
  std::int64_t hits = 1;
  if (const Status status = check_unit(unit, hits); status != Status::kAssigned) return status;
  overlaps_.clear();
  for (std::size_t i = 0; i < unit.size(); ++i) find_overlaps(unit[i], 1U << i);
  if (overlaps_.empty()) return Status::kNoFeatures;
  find_candidates();
  if (candidates_.empty()) return Status::kOverlappingLength;
  const bool shared = options_.fraction && !options_.primary_only;
  return reward_winners(shared ? SampleCounts::kOneRead / hits : SampleCounts::kOneRead);
}

void Assigner::find_overlaps(BamView record, unsigned record_bit) {
  if (record.has(bam::kUnmapped) || record.reference() < 0) return;
  const char strand = record.has(bam::kReverse) != record.has(bam::kSecondMate) ? '-' : '+';
  const std::uint64_t origin = static_cast<std::uint64_t>(record.reference()) << 32;
  const auto look_up = [&](std::uint32_t start, std::uint32_t end) {
    index_.for_each_overlap(record.reference(), start, end, [&](const auto& interval) {
      if (options_.strandedness != Strandedness::kEither &&
          (interval.strand == strand) != (options_.strandedness == Strandedness::kSame)) {
        return;
      }
      overlaps_.push_back({interval.row, origin + std::max(start, interval.start),
                           origin + std::min(end, interval.end), record_bit});
    });
  };
  std::uint32_t start = record.position() + 1;
  std::uint32_t end = start;
  unsigned gaps = 0;
  for (std::size_t i = 0; i < record.cigar_length() && gaps < kMostGaps; ++i) {
    const bam::CigarOp op = record.cigar(i);
    if (op.aligns_bases()) {
      end += op.length();
      continue;
    }
    if (op.is_clip()) continue;
    if (start != end) look_up(start, end);
    ++gaps;
    start = end += op.consumes_reference() ? op.length() : 0;
  }
  if (start != end) look_up(start, end);
}

void Assigner::find_candidates() {
  candidates_.clear();
  if (overlaps_.size() > 1) {
    std::ranges::sort(overlaps_, [](const Overlap& a, const Overlap& b) {
      return std::tie(a.row, a.start) < std::tie(b.row, b.start);
    });
  }
  for (auto next = overlaps_.begin(); next != overlaps_.end();) {
    const std::uint32_t row = next->row;
    std::uint32_t bases = 0;
    std::uint64_t uncovered = 0;
    unsigned records = 0;
    for (; next != overlaps_.end() && next->row == row; ++next) {
      const std::uint64_t from = std::max(uncovered, next->start);
      uncovered = std::max(uncovered, next->end);
      bases += uncovered - from;
      records |= next->record_bit;
    }
    if (bases < options_.min_overlap) continue;
    const std::uint32_t touching = options_.all_overlaps || records != 0b11 ? 1 : 2;
    candidates_.push_back({row, options_.largest_overlap ? bases : touching});
  }
}

Status Assigner::reward_winners(std::uint64_t amount) {
  const std::uint32_t most = std::ranges::max(candidates_, {}, &Candidate::votes).votes;
  if (!options_.all_overlaps && std::ranges::count(candidates_, most, &Candidate::votes) > 1) {
    return Status::kAmbiguity;
  }
  if (options_.fraction && options_.all_overlaps) amount /= candidates_.size();
  for (const Candidate& candidate : candidates_) {
    if (candidate.votes == most) counts_.rows[candidate.row] += amount;
  }
  return Status::kAssigned;
}

}  // namespace gpualign::counting
