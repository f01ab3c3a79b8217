// Finds the occurrences of a whole read, unchanged or with one mismatch. Once a single candidate
// is left, it is located and compared with the text, which is quicker than walking the index on.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

class WholeReadSearch {
 public:
  GPUALIGN_HD void start(u32 mismatches) {
    mismatches_ = mismatches;
    strand_ = 0;
    on_trunk_ = false;
  }

  // Adds to the mate's hits. True once they are complete.
  GPUALIGN_HD bool step(const Context& context, Arena& arena, Mate& mate) {
    const OrientedRead read = mate.oriented(strand_ == 1);
    // At most one of these is compared with the text in a step.
    Candidate candidate{};
    if (on_trunk_) {
      candidate = branch(context, read);
    } else if (mate.allows[strand_]) {
      candidate = mismatches_ == 0
                      ? Candidate{TextIndex(context.index).find(read, 0, read.length, 1)}
                      : start_trunk(context, read);
    }
    if (candidate.match.range.size > 0) consider(context, arena, mate, read, candidate);
    if (!on_trunk_) ++strand_;
    if (strand_ < 2) return false;
    if (mismatches_ > 0) sort_hits(mate);
    return true;
  }

 private:
  // Either the whole read is matched, or the range has one row.
  struct Candidate {
    Match match;
    u32 changed_row = Hit::kUnchanged;
    u32 changed_to = 0;
    u32 from_row = 0;  // a mismatch outside these rows is found another way
    u32 end_row = kNoLimit;
  };

  static GPUALIGN_HD u32 half_of(u32 length) { return (length + 1) / 2; }

  // The trunk is the unchanged read, matched from its right end. A mismatch in the right half
  // leaves the left half intact, so the trunk branches there only if that half is a repeat.
  GPUALIGN_HD Candidate start_trunk(const Context& context, const OrientedRead& read) {
    const TextIndex index(context.index);
    const u32 half = half_of(read.length);
    const Match left = index.find(read, 0, half, 1);
    const bool is_repeat = left.range.size > 1;
    branch_end_ = is_repeat ? read.length : half;
    trunk_ = index.find(read, branch_end_, read.length, 1);
    letter_ = 0;
    on_trunk_ = true;
    return is_repeat ? Candidate{} : Candidate{left, Hit::kUnchanged, 0, half};
  }

  GPUALIGN_HD Candidate branch(const Context& context, const OrientedRead& read) {
    if (trunk_.range.size <= 1 || trunk_.row == 0) {
      on_trunk_ = false;
      return trunk_.row == 0 ? Candidate{} : Candidate{trunk_, Hit::kUnchanged, 0, 0, branch_end_};
    }
    const TextIndex index(context.index);
    const u32 row = trunk_.row - 1;
    const u32 own = read.letter(row);
    const Branches branches = index.branches(trunk_.range);
    while (letter_ < kN && (letter_ == own || branches[letter_].size == 0)) ++letter_;
    if (letter_ == kN) {
      trunk_ = {branches[own], row};
      letter_ = 0;
      return {};
    }
    const u32 letter = letter_++;
    return {index.narrow(read, {branches[letter], row}, 0, 1), row, letter};
  }

  GPUALIGN_HD void consider(const Context& context, Arena& arena, Mate& mate,
                            const OrientedRead& read, const Candidate& candidate) const {
    Hit hit{candidate.match.range};
    hit.reverse = read.reverse;
    hit.changed_row = static_cast<u16>(candidate.changed_row);
    hit.changed_to = static_cast<u8>(candidate.changed_to);
    if (hit.range.size == 1 && !compare(context, arena, read, candidate.match, hit)) return;
    i32 score = mate.perfect;
    if (mismatches_ > 0) {
      const u32 row = hit.changed_row;
      if (row == Hit::kUnchanged || row < candidate.from_row || row >= candidate.end_row) return;
      const Scoring& scoring = context.settings.scoring;
      const i32 penalty = read[row].penalty;
      score -= scoring.bonus + penalty;
      const auto nearer_end = static_cast<i32>(lesser(row, read.length - 1 - row));
      if (score < mate.floor || (scoring.local && nearer_end * scoring.bonus <= penalty)) return;
    }
    hit.score = static_cast<i16>(score);
    mate.hits.push(arena, hit);
    mate.hit_rows += hit.range.size;
  }

  // Notes the offset and the mismatch. False if there are too many.
  GPUALIGN_HD bool compare(const Context& context, Arena& arena, const OrientedRead& read,
                           const Match& match, Hit& hit) const {
    const TextIndex index(context.index);
    const u64 offset = index.locate(match.range.top, arena);
    if (offset < match.row || offset - match.row + read.length > index.length()) return false;
    hit.offset = offset - match.row;
    u32 mismatches = 0;
    GPUALIGN_ROLLED
    for (u32 row = 0; row < read.length; ++row) {
      const u32 letter = index.letter(hit.offset + row);
      if (letter == read.letter(row)) continue;
      if (++mismatches > mismatches_) return false;
      hit.changed_row = static_cast<u16>(row);
      hit.changed_to = static_cast<u8>(letter);
    }
    return true;
  }

  // Equal scores stay in the order in which Bowtie 2 meets them: outwards from the middle.
  static GPUALIGN_HD void sort_hits(Mate& mate) {
    const u32 half = half_of(mate.length());
    const auto order = [half](const Hit& hit) {
      const u32 turn = hit.changed_row < half ? half - 1 - hit.changed_row : hit.changed_row;
      return (hit.reverse ? 1U << 20 : 0) | turn << 2 | hit.changed_to;
    };
    mate.hits.sort([&](const Hit& a, const Hit& b) {
      return a.score != b.score ? a.score > b.score : order(a) < order(b);
    });
  }

  Match trunk_{};
  u32 mismatches_ = 0;
  u32 strand_ = 0;
  u32 branch_end_ = 0;
  u32 letter_ = 0;  // the next to try in front of the trunk
  bool on_trunk_ = false;
};

}  // namespace gpualign::bowtie2
