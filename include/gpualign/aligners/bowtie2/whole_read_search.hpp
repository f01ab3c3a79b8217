// Finds the occurrences of a whole read, unchanged or with one mismatch. Once a single place
// is left, it is located and compared with the text, which is quicker than walking the index on.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

class WholeReadSearch {
 public:
  GPUALIGN_HD void start(u32 mismatches) {
    mismatches_ = mismatches;
    is_probed_ = false;
  }

  // Adds to the mate's hits. True once they are complete.
  template <typename Team>
  GPUALIGN_HD bool step(const Context& context, Team team, Arena& arena, Mate& mate) {
    if (!is_probed_) probe(context, team, mate);
    const u32 probes = is_probed_ ? 0 : probe_count();
    u32 first = 0;
    do {
      // A thread compares at most one lead with the text in a turn.
      const Lead lead = is_probed_ ? next_branches(context, team, mate)
                                   : lead_of(first + team.rank(), mate.length());
      Hit hit;
      const bool is_hit = lead.match.range.size > 0 && judge(context, arena, mate, lead, hit);
      mate.hits.push_each(team, arena, is_hit, hit);
      first += Team::kSize;
    } while (first < probes);
    as_leader(team, [&] {
      if (!is_probed_) start_trunk(context, mate, 0);
      is_probed_ = true;
      if (strand_ < 2) return;
      if (mismatches_ > 0) sort_hits(mate);
      for (const Hit& hit : mate.hits) mate.hit_rows += hit.range.size;
    });
    return strand_ == 2;
  }

 private:
  // Either the whole read is matched, or the range has one row.
  struct Lead {
    Match match;
    bool reverse = false;
    u32 from_row = 0;  // a mismatch outside these rows is found another way
    u32 end_row = kNoLimit;
    u32 changed_row = Hit::kUnchanged;
    u32 changed_to = 0;
  };

  static GPUALIGN_HD u32 half_of(u32 length) { return (length + 1) / 2; }

  // A probe matches a strand unchanged: all of it, or with a mismatch allowed its left and its
  // right half, one of which the mismatch leaves intact.
  [[nodiscard]] GPUALIGN_HD u32 probe_count() const { return 2 << mismatches_; }

  template <typename Team>
  GPUALIGN_HD void probe(const Context& context, Team team, const Mate& mate) {
    const u32 left_end = mismatches_ == 0 ? mate.length() : half_of(mate.length());
    GPUALIGN_ROLLED
    for (u32 number = team.rank(); number < probe_count(); number += Team::kSize) {
      const u32 strand = number % 2;
      const bool is_left = number < 2;
      probes_[number] = !mate.allows[strand]
                            ? Match{}
                            : TextIndex(context.index)
                                  .narrow(mate.oriented(strand == 1), is_left ? 0 : left_end,
                                          is_left ? left_end : mate.length());
    }
    team.sync();
  }

  [[nodiscard]] GPUALIGN_HD bool is_repeat(u32 probe) const {
    return probes_[probe].range.size > 1;
  }

  [[nodiscard]] GPUALIGN_HD Lead lead_of(u32 probe, u32 length) const {
    const u32 strand = probe % 2;
    if (probe >= probe_count() || (mismatches_ > 0 && (is_repeat(strand) || is_repeat(probe)))) {
      return {};
    }
    const u32 half = half_of(length);
    return {probes_[probe], strand == 1, probe < 2 ? half : 0, probe < 2 ? length : half};
  }

  // If a half is a repeat, the unchanged read is matched from its right end, as a trunk from which
  // changed letters branch. It branches in the right half only if the left half is a repeat.
  GPUALIGN_HD void start_trunk(const Context& context, const Mate& mate, u32 strand) {
    while (strand < 2 && (mismatches_ == 0 || !(is_repeat(strand) || is_repeat(strand + 2)))) {
      ++strand;
    }
    strand_ = strand;
    if (strand == 2) return;
    trunk_ = is_repeat(strand) ? Match{TextIndex(context.index).all_rows(), mate.length()}
                               : probes_[strand + 2];
    branch_end_ = trunk_.row;
    letter_ = 0;
  }

  // Follows the trunk until each thread has a branch. Its own end counts as the last.
  template <typename Team>
  GPUALIGN_HD Lead next_branches(const Context& context, Team team, const Mate& mate) {
    const TextIndex index(context.index);
    const OrientedRead read = mate.oriented(strand_ == 1);
    Lead own{{}, read.reverse};
    Match trunk = trunk_;
    u32 letter = letter_;
    u32 given = 0;
    while (given < Team::kSize && trunk.range.size > 1 && trunk.row > 0) {
      const u32 row = trunk.row - 1;
      const u32 unchanged = read.letter(row);
      const Branches branches = index.branches(trunk.range);
      if (branches[unchanged].size == trunk.range.size) letter = kN;
      GPUALIGN_ROLLED
      for (; letter < kN && given < Team::kSize; ++letter) {
        if (letter == unchanged || branches[letter].size == 0 || given++ != team.rank()) continue;
        own.match = {branches[letter], row};
        own.changed_row = row;
        own.changed_to = letter;
      }
      if (letter < kN) break;
      trunk = {branches[unchanged], row};
      letter = 0;
    }
    if (given == team.rank() && trunk.row > 0) own = {trunk, read.reverse, 0, branch_end_};
    as_leader(team, [&] {
      trunk_ = trunk;
      letter_ = letter;
      if (given < Team::kSize) start_trunk(context, mate, strand_ + 1);
    });
    own.match = index.narrow(read, own.match, 0);
    return own;
  }

  GPUALIGN_HD bool judge(const Context& context, Arena& arena, const Mate& mate, const Lead& lead,
                         Hit& hit) const {
    const OrientedRead read = mate.oriented(lead.reverse);
    hit.range = lead.match.range;
    hit.reverse = read.reverse;
    hit.changed_row = static_cast<u16>(lead.changed_row);
    hit.changed_to = static_cast<u8>(lead.changed_to);
    hit.score = static_cast<i16>(mate.perfect);
    if (hit.range.size == 1 && !compare(context, arena, read, lead.match, hit)) return false;
    if (mismatches_ == 0) return true;
    const u32 row = hit.changed_row;
    if (row == Hit::kUnchanged || row < lead.from_row || row >= lead.end_row) return false;
    const Scoring& scoring = context.settings.scoring;
    const auto penalty = static_cast<i32>(read.penalty(row));
    const i32 score = mate.perfect - scoring.bonus - penalty;
    const auto nearer_end = static_cast<i32>(lesser(row, read.length - 1 - row));
    hit.score = static_cast<i16>(score);
    return score >= mate.floor && !(scoring.local && nearer_end * scoring.bonus <= penalty);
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
    for (u32 row = 0; row < read.length; row += LetterWord::kRows) {
      const LetterWord ours = read.words[row / LetterWord::kRows];
      const u32 theirs = index.word_at(hit.offset + row);
      const u32 differences = (LetterWord::differences(ours.letters, theirs) | ours.ns) &
                              first_letters(lesser(read.length - row, u32{LetterWord::kRows}));
      if (differences == 0) continue;
      mismatches += popcount(differences);
      if (mismatches > mismatches_) return false;
      const u32 bit = floor_log2(differences);
      hit.changed_row = static_cast<u16>(row + bit / 2);
      hit.changed_to = static_cast<u8>(theirs >> bit & 3);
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

  Match probes_[4] = {};  // left halves by strand, then right halves
  Match trunk_{};
  u32 mismatches_ = 0;
  u32 strand_ = 0;
  u32 branch_end_ = 0;
  u32 letter_ = 0;  // the next to try in front of the trunk
  bool is_probed_ = false;
};

}  // namespace gpualign::bowtie2
