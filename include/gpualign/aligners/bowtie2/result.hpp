// Chooses what is printed for a read or pair, and lays it out as words for the host.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

// The printed alignments follow: pair after pair, or all of mate 1's and then all of mate 2's.
struct Result {
  enum class Kind : u32 { kUnpaired, kConcordant, kDiscordant, kMixed };
  static constexpr i32 kNoScore = -(1 << 30);

  Kind kind;
  u32 printed[2];     // by mate
  i32 second[2];      // the next score in the list that the mate is printed from
  i32 elsewhere[2];   // of a concordant mate: its best score at any other place
  WorkCounts counts;  // as --read-times shows them

  [[nodiscard]] GPUALIGN_HD const Alignment* first_alignment() const {
    return reinterpret_cast<const Alignment*>(this + 1);
  }
  static GPUALIGN_HD const Alignment* after(const Alignment* alignment) {
    return reinterpret_cast<const Alignment*>(alignment->edits() + alignment->edit_count);
  }
};

class Selection {
 public:
  GPUALIGN_HD void choose(const Settings& settings, ReadState& state) {
    result_ = {kind_of(settings.pairs, state),
               {0, 0},
               {Result::kNoScore, Result::kNoScore},
               {Result::kNoScore, Result::kNoScore},
               state.counts};
    const bool concordant = result_.kind == Result::Kind::kConcordant;
    if (result_.kind == Result::Kind::kMixed && !settings.pairs.mixed) return;
    GPUALIGN_ROLLED
    for (u32 mate = 0; mate < 2; ++mate) {
      List<Findings::Entry>& entries =
          (concordant ? state.pairs : state.mates[mate].singles).entries;
      if (mate == 0 || !concordant) {
        entries.sort([](const Findings::Entry& a, const Findings::Entry& b) {
          return a.score != b.score ? a.score > b.score : a.number > b.number;
        });
        state.random.shuffle_ties(entries);
      }
      result_.printed[mate] = lesser(entries.size(), settings.printed);
      if (entries.size() > 1) result_.second[mate] = entries[1].score;
      if (concordant) {
        result_.elsewhere[mate] =
            best_elsewhere(state.mates[mate].singles, *entries[0].mates[mate]);
      }
    }
  }

  [[nodiscard]] GPUALIGN_HD u64 words(const ReadState& state) const {
    u64 count = sizeof(Result) / sizeof(u32);
    for_each_printed(state, [&](const Alignment& alignment) { count += alignment.words(); });
    return count;
  }

  GPUALIGN_HD void write(const ReadState& state, u32* words) const {
    *reinterpret_cast<Result*>(words) = result_;
    words += sizeof(Result) / sizeof(u32);
    for_each_printed(state, [&](const Alignment& alignment) {
      Alignment& copy = *reinterpret_cast<Alignment*>(words) = alignment;
      GPUALIGN_ROLLED
      for (u32 i = 0; i < alignment.edit_count; ++i) copy.edits()[i] = alignment.edits()[i];
      words += alignment.words();
    });
  }

 private:
  static GPUALIGN_HD Result::Kind kind_of(const PairPolicy& policy, const ReadState& state) {
    if (!state.is_pair) return Result::Kind::kUnpaired;
    if (!state.pairs.entries.empty()) return Result::Kind::kConcordant;
    const bool both_unique =
        state.mates[0].singles.entries.size() == 1 && state.mates[1].singles.entries.size() == 1;
    return both_unique && policy.discordant ? Result::Kind::kDiscordant : Result::Kind::kMixed;
  }

  static GPUALIGN_HD i32 best_elsewhere(const Findings& singles, const Alignment& primary) {
    i32 best = Result::kNoScore;
    for (const Findings::Entry& entry : singles.entries) {
      const Alignment& other = *entry.mates[0];
      if (other.reference != primary.reference || other.position != primary.position ||
          other.reverse != primary.reverse) {
        best = greater(best, entry.score);
      }
    }
    return best;
  }

  template <typename Visit>
  GPUALIGN_HD void for_each_printed(const ReadState& state, const Visit& visit) const {
    const u32 firsts = result_.printed[0];
    GPUALIGN_ROLLED
    for (u32 i = 0; i < firsts + result_.printed[1]; ++i) {
      visit(result_.kind == Result::Kind::kConcordant ? *state.pairs.entries[i / 2].mates[i % 2]
            : i < firsts                              ? *state.mates[0].singles.entries[i].mates[0]
                         : *state.mates[1].singles.entries[i - firsts].mates[0]);
    }
  }

  Result result_{};
};

}  // namespace gpualign::bowtie2
