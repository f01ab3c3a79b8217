#include "aligners/bowtie1/batch_printer.hpp"

#include <algorithm>

#include "aligners/bowtie1/read_packing.hpp"
#include "base/error.hpp"
#include "gpualign/aligners/bowtie1/random.hpp"
#include "gpualign/aligners/bowtie1/tree.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr std::size_t kRememberedSpots = std::size_t{1} << 21;
constexpr std::uint32_t kStraddles = Place::kNowhere;

}  // namespace

void BatchPrinter::print(ReadSpan reads, const SearchResults& results) {
  const std::span<const ReadResult> outcomes = results.reads().first(reads.count);
  DeferredRows deferred(sample_.backend, results, outcomes);
  for (std::size_t i = 0; i < reads.count; ++i) {
    subject_.paired = reads.batch->is_pair(reads.first + i);
    subject_.mates[0] = reads.batch->read(reads.first + i);
    if (subject_.paired) subject_.mates[1] = reads.batch->read(reads.first + i, 1);
    const ReadFate fate = print_read(outcomes[i], results, deferred);
    if (fate == ReadFate::kUnaligned)
      sample_.diagnosis.note_unaligned(*reads.batch, reads.first + i);
    sample_.formatter.end_read(out_.piece, subject_.mates[0],
                               subject_.paired ? &subject_.mates[1] : nullptr, fate);
    out_.flush_if_full();
  }
  counts_.reads += reads.count;
}

ReadFate BatchPrinter::print_read(const ReadResult& result, const SearchResults& results,
                                  DeferredRows& deferred) {
  if ((result.flags & ReadResult::kDamagedIndex) != 0) refuse_index();
  if ((result.flags & ReadResult::kCutShort) != 0) ++counts_.cut_short;
  if (result.hits == 0) {
    ++counts_.unaligned;
    if (subject_.mates[0].bases.size() < plan_.min_length ||
        (subject_.paired && subject_.mates[1].bases.size() < plan_.min_length)) {
      ++counts_.too_short;
    }
    return ReadFate::kUnaligned;
  }
  const bool over_limit = result.hits > plan_.hit_limit;
  if (over_limit) ++counts_.over_limit;
  if (over_limit && !plan_.sample_over_limit) return ReadFate::kSuppressed;

  subject_.words = results.words_of(result);
  subject_.hits = result.hits;
  const bool has_deferred = (result.flags & ReadResult::kHasDeferred) != 0;
  if (has_deferred) count_deferred(deferred);
  const std::uint64_t limit = plan_.report_limit == kUnlimited ? subject_.hits : plan_.report_limit;
  subject_.ordinal = {0, over_limit ? 1 : std::min(subject_.hits, limit), over_limit};
  subject_.skip = over_limit ? sample_hit() : 0;
  (subject_.paired ? counts_.paired_alignments : counts_.single_alignments) +=
      subject_.ordinal.count;
  if (subject_.paired) {
    print_pairs();
  } else if (has_deferred && counted_spots_.size() == kRememberedSpots) {
    DeferredRows again(sample_.backend, results, {&result, 1});
    print_single(&again);
  } else {
    print_single(nullptr);
  }
  return over_limit ? ReadFate::kSampled : ReadFate::kAligned;
}

// Every record carries the number of hits, so they must all be known before the first is printed.
void BatchPrinter::count_deferred(DeferredRows& deferred) {
  counted_spots_.clear();
  for_each_range(subject_.words, [&](const HitRange& range) {
    for (std::uint64_t left = range.deferred_count(); left > 0; --left) {
      const Spot spot = next_deferred_spot(deferred, range);
      if (spot.reference != kStraddles) ++subject_.hits;
      if (counted_spots_.size() < kRememberedSpots) counted_spots_.push_back(spot);
    }
  });
}

BatchPrinter::Spot BatchPrinter::next_deferred_spot(DeferredRows& deferred,
                                                    const HitRange& range) const {
  const std::uint64_t offset = deferred.next_offset();
  if (offset == sample_.index.files().text_length()) refuse_index();
  const Place place = sample_.index.fragments().place(
      offset, static_cast<std::uint32_t>(subject_.mates[0].bases.size()),
      range.has(HitRangeHeader::kMirror));
  if (place.fragment == kStraddles) return {kStraddles, 0};
  return {sample_.index.files().fragments[place.fragment].reference, place.position};
}

// `deferred` is null if counted_spots_ has every deferred row.
void BatchPrinter::print_single(DeferredRows* deferred) {
  std::size_t remembered = 0;
  for_each_range(subject_.words, [&](const HitRange& range) {
    Alignment alignment = describe(range, 0);
    const auto print_at = [&](Spot spot) {
      if (spot.reference == kStraddles || !takes_next_hit()) return;
      alignment.reference = spot.reference;
      alignment.position = spot.position;
      sample_.formatter.add_single(out_.piece, {subject_.mates[0], alignment}, subject_.ordinal);
      ++subject_.ordinal.index;
      out_.flush_if_full();
    };
    for (std::uint32_t place = 0; place < range.place_count(); ++place) {
      print_at({range.reference(place), range.position(place)});
    }
    for (std::uint64_t left = range.deferred_count(); left > 0; --left) {
      print_at(deferred == nullptr ? counted_spots_[remembered++]
                                   : next_deferred_spot(*deferred, range));
    }
  });
}

void BatchPrinter::print_pairs() {
  std::array<Alignment, 2> sides;
  unsigned side = 0;
  for_each_range(subject_.words, [&](const HitRange& range) {
    sides[side] = describe(range, side);
    sides[side].reference = range.reference(0);
    sides[side].position = range.position(0);
    side = 1 - side;
    if (side != 0 || !takes_next_hit()) return;
    sample_.formatter.add_pair(out_.piece, {subject_.mates[sides[0].mate], sides[0]},
                               {subject_.mates[sides[1].mate], sides[1]}, subject_.ordinal);
    ++subject_.ordinal.index;
    out_.flush_if_full();
  });
}

bool BatchPrinter::takes_next_hit() {
  if (subject_.skip == 0) return subject_.ordinal.index < subject_.ordinal.count;
  --subject_.skip;
  return false;
}

// -M draws among the leading hits that share the first one's stratum or, for pairs, among all
// whose better mate has the lowest stratum.
std::uint64_t BatchPrinter::sample_hit() const {
  std::vector<std::uint8_t> strata;
  for_each_range(subject_.words, [&](const HitRange& range) {
    strata.insert(strata.end(), range.place_count(), range.stratum());
  });
  const std::uint32_t draw = Random(random_seed_of(subject_.mates[0], plan_.seed_salt)).draw();
  if (!subject_.paired) {
    const auto other = std::ranges::find_if(strata, [&](auto s) { return s != strata.front(); });
    return draw % static_cast<std::uint64_t>(other - strata.begin());
  }
  const std::uint8_t lowest = std::ranges::min(strata);
  std::vector<std::uint64_t> candidates;
  for (std::size_t i = 0; i < strata.size(); i += 2) {
    if (std::min(strata[i], strata[i + 1]) == lowest) candidates.push_back(i / 2);
  }
  return candidates[draw % candidates.size()];
}

Alignment BatchPrinter::describe(const HitRange& range, unsigned side) {
  Mismatch* const mismatches = mismatches_[side].data();
  std::size_t count = 0;
  for (const std::uint32_t edit : range.edits()) {
    mismatches[count++] = {static_cast<std::uint16_t>(edit_where(edit)), "ACGT"[edit_letter(edit)]};
  }
  if (count > 1) std::ranges::sort(mismatches, mismatches + count, {}, &Mismatch::read_offset);
  Alignment alignment;
  alignment.reverse = range.has(HitRangeHeader::kReverse);
  alignment.mate = range.has(HitRangeHeader::kSecondMate) ? 1 : 0;
  alignment.stratum = range.stratum();
  alignment.other_hits = subject_.ordinal.sampled ? plan_.hit_limit
                         : plan_.strata           ? subject_.hits - 1
                                                  : range.range_size() - 1;
  alignment.mismatches = {mismatches, count};
  return alignment;
}

void BatchPrinter::refuse_index() const {
  const IndexFiles& index = sample_.index.files();
  index.forward.sample_file.refuse(
      (index.mirror ? "or " + index.mirror->sample_file.path() + " " : std::string()) +
      "is damaged: it has no position for a match of read " + std::string(subject_.mates[0].name));
}

}  // namespace gpualign::bowtie1
