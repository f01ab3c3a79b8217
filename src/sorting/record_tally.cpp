#include "sorting/record_tally.hpp"

#include <fmt/format.h>

#include <array>

#include "records/bam_view.hpp"

namespace gpualign::sorting {
namespace {

using ByChecks = std::array<std::uint64_t, 2>;  // passed, failed

std::string percent(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return "N/A";
  return fmt::format("{:.2f}%", static_cast<float>(part) / static_cast<float>(whole) * 100.0);
}

}  // namespace

void RecordTally::add(std::string_view records) {
  struct Streak {
    std::int32_t reference;
    std::uint32_t records;
    std::uint32_t unmapped;
  };
  std::vector<Streak> streaks;
  std::vector<std::uint32_t> by_kind(kKinds);
  for (const BamView record : BamRecords(records)) {
    unsigned kind = record.flags() % kMateElsewhere;
    if (record.mate_reference() != record.reference()) {
      kind |= kMateElsewhere | (record.mapq() >= 5 ? kMateElsewhereMapq5 : 0);
    }
    ++by_kind[kind];
    if (streaks.empty() || streaks.back().reference != record.reference()) {
      streaks.push_back({record.reference(), 0, 0});
    }
    ++streaks.back().records;
    streaks.back().unmapped += record.has(bam::kUnmapped);
  }
  const std::lock_guard lock(mutex_);
  for (std::size_t kind = 0; kind < kKinds; ++kind) by_kind_[kind] += by_kind[kind];
  for (const Streak& streak : streaks) {
    by_reference_[streak.reference + 1].mapped += streak.records - streak.unmapped;
    by_reference_[streak.reference + 1].unmapped += streak.unmapped;
  }
}

std::string RecordTally::flagstat_text() const {
  using namespace bam;
  std::string text;
  // Counts the records with all of `with` and none of `without`.
  const auto line = [&](std::string_view label, unsigned with, unsigned without,
                        const ByChecks* whole = nullptr) {
    ByChecks sum{};
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      if ((kind & (with | without)) == with) sum[(kind & kFailedChecks) != 0] += by_kind_[kind];
    }
    text += fmt::format("{} + {} {}", sum[0], sum[1], label);
    if (whole != nullptr) {
      text += fmt::format(" ({} : {})", percent(sum[0], (*whole)[0]), percent(sum[1], (*whole)[1]));
    }
    text += '\n';
    return sum;
  };
  constexpr unsigned kNotPrimary = kSecondary | kSupplementary;
  constexpr unsigned kNotBothMapped = kNotPrimary | kUnmapped | kMateUnmapped;
  const ByChecks all = line("in total (QC-passed reads + QC-failed reads)", 0, 0);
  const ByChecks primary = line("primary", 0, kNotPrimary);
  line("secondary", kSecondary, 0);
  line("supplementary", kSupplementary, kSecondary);
  line("duplicates", kDuplicate, 0);
  line("primary duplicates", kDuplicate, kNotPrimary);
  line("mapped", 0, kUnmapped, &all);
  line("primary mapped", 0, kNotPrimary | kUnmapped, &primary);
  const ByChecks paired = line("paired in sequencing", kPaired, kNotPrimary);
  line("read1", kPaired | kFirstMate, kNotPrimary);
  line("read2", kPaired | kSecondMate, kNotPrimary);
  line("properly paired", kPaired | kProperPair, kNotPrimary | kUnmapped, &paired);
  line("with itself and mate mapped", kPaired, kNotBothMapped);
  line("singletons", kPaired | kMateUnmapped, kNotPrimary | kUnmapped, &paired);
  line("with mate mapped to a different chr", kPaired | kMateElsewhere, kNotBothMapped);
  line("with mate mapped to a different chr (mapQ>=5)", kPaired | kMateElsewhereMapq5,
       kNotBothMapped);
  return text;
}

std::string RecordTally::idxstats_text(std::span<const Header::Reference> references) const {
  std::string text;
  for (std::size_t i = 0; i < references.size(); ++i) {
    text += fmt::format("{}\t{}\t{}\t{}\n", references[i].name, references[i].length,
                        counts(i).mapped, counts(i).unmapped);
  }
  return text + fmt::format("*\t0\t0\t{}\n", counts(-1).mapped + counts(-1).unmapped);
}

}  // namespace gpualign::sorting
