// The search of one read or pair: exact hits, hits with one mismatch, then rounds of seeds.
//
// A back end's team calls `step` for as long as it likes, and computes the fills that are asked
// for. The work of a step is bounded by the read's length and the arena's size. Between steps a
// search may be copied elsewhere, but its arena must stay.
#pragma once

#include "gpualign/aligners/bowtie2/extension.hpp"
#include "gpualign/aligners/bowtie2/result.hpp"
#include "gpualign/aligners/bowtie2/seed_store.hpp"
#include "gpualign/aligners/bowtie2/whole_read_search.hpp"

namespace gpualign::bowtie2 {

class ReadSearch {
 public:
  enum class Status : u8 { kRunning, kNeedsFill, kDone, kOverflowed };

  GPUALIGN_HD ReadSearch(const Settings& settings, const PackedRead& read, Arena arena) {
    state_.arena = arena;
    state_.random = Random(read.random_seed);
    state_.is_pair = read.is_pair();
    // A pair with two searchable mates has two chances, so each gets half of the effort.
    const u64 sharers =
        read.is_pair() && !read.mates[0].filtered && !read.mates[1].filtered ? 2 : 1;
    const u32 streak = settings.effort.streak;
    state_.streak_limit = streak == kNoLimit ? streak : (streak + sharers - 1) / sharers;
    rounds_ = static_cast<u32>((settings.effort.rounds + sharers - 1) / sharers);
    for (u32 number = 0; number < 2; ++number) {
      Mate& mate = state_.mates[number];
      mate.packed = read.mates[number];
      mate.data = read.data(number);
      mate.floor = mate.packed.floor;
      mate.perfect = mate.packed.length * settings.scoring.bonus;
      mate.stopped = mate.packed.filtered;
      mate.singles.closed = read.is_pair() && !settings.pairs.mixed;
      const Orientation reversing =
          number == 0 ? Orientation::kReverseForward : Orientation::kForwardReverse;
      const bool swaps = read.is_pair() && settings.pairs.orientation == reversing;
      mate.allows[0] = swaps ? settings.reverse_strand : settings.forward_strand;
      mate.allows[1] = swaps ? settings.forward_strand : settings.reverse_strand;
    }
  }

  // Unless `within` is kAny, the leader stops before a step of another phase.
  template <typename Team>
  GPUALIGN_HD Status step(const Context& context, Team team, Phase within = Phase::kAny) {
    const bool needs_team = step_ >= Step::kWholeRead && !state_.arena.overflowed();
    team.sync();
    if (needs_team) advance_together(context, team);
    as_leader(team, [&] {
      const Status status = advance_alone(context, within);
      status_ = state_.arena.overflowed() ? Status::kOverflowed : status;
    });
    return status_;
  }

  // After kRunning: of the next step.
  [[nodiscard]] GPUALIGN_HD Phase phase() const {
    if (step_ == Step::kExtend) return extension_.phase();
    return phase_of<Step::kSample, Phase::kStages, Phase::kStages, Phase::kStages, Phase::kStages,
                    Phase::kAny, Phase::kSampling, Phase::kAny, Phase::kEnds, Phase::kWholeRead,
                    Phase::kSeeds, Phase::kRanking, Phase::kGrowth, Phase::kSampling>(step_);
  }

  // After kNeedsFill. The fill's attempts belong in `arena`.
  [[nodiscard]] GPUALIGN_HD Fill& pending_fill() { return extension_.pending_fill(); }
  [[nodiscard]] GPUALIGN_HD Arena& arena() { return state_.arena; }

  // After kDone.
  [[nodiscard]] GPUALIGN_HD u64 result_words() const { return selection_.words(state_); }
  GPUALIGN_HD void write_result(u32* words) const { selection_.write(state_, words); }

 private:
  // A stage searches both mates, and then extends both. `phase` depends on this order.
  enum class Step : u8 {
    kStage,
    kSearchMate,
    kSeeded,
    kExtendMate,
    kRanked,
    kGrown,
    kExtend,
    kSelect,
    // These take the whole team.
    kWholeRead,
    kSeeds,
    kRank,
    kGrow,
    kSample
  };
  static constexpr u32 kExactStage = 0;
  static constexpr u32 kFirstSeedStage = 2;

  // Several of the leader's steps, since most are short. A gapless comparison is not.
  GPUALIGN_HD Status advance_alone(const Context& context, Phase within) {
    constexpr u32 kMostSteps = 16;
    const u32 comparisons = state_.counts.ungapped;
    Status status = Status::kRunning;
    GPUALIGN_ROLLED
    for (u32 steps = 0; steps < kMostSteps && status == Status::kRunning; ++steps) {
      if (step_ >= Step::kWholeRead || state_.arena.overflowed()) break;
      if (within != Phase::kAny && phase() != Phase::kAny && phase() != within) break;
      status = advance(context);
      if (state_.counts.ungapped != comparisons) break;
    }
    return status;
  }

  GPUALIGN_HD Status advance(const Context& context) {
    switch (step_) {
      case Step::kStage: start_stage(context); break;
      case Step::kSearchMate: start_search(context); break;
      case Step::kSeeded: store_seeds(context); break;
      case Step::kExtendMate: start_extension(context); break;
      case Step::kRanked: start_growing(context); break;
      case Step::kGrown:
        extension_.list.add_small_ranges(context, state_.arena);
        step_ = extension_.list.sampler.is_complete() ? Step::kExtend : Step::kSample;
        break;
      case Step::kExtend: return extend(context);
      default: selection_.choose(context.settings, state_); return Status::kDone;
    }
    return Status::kRunning;
  }

  template <typename Team>
  GPUALIGN_HD void advance_together(const Context& context, Team team) {
    WorkList& list = extension_.list;
    Arena& arena = state_.arena;
    Step next = step_;
    switch (step_) {
      case Step::kWholeRead:
        if (whole_read_.step(context, team, arena, mate())) next = Step::kSearchMate;
        break;
      case Step::kSeeds:
        if (context.settings.seed_mismatches == 0) {
          search_exact_seeds(context, team, arena, mate());
        } else {
          search_inexact_seed(context, team, arena, mate());
        }
        if (mate().seeds.size() == 2 * seed_count(context.settings, mate())) next = Step::kSeeded;
        break;
      case Step::kRank:
        if (list.rank_seeds(context, team, state_, mate())) next = Step::kRanked;
        break;
      case Step::kGrow:
        if (list.grow(context, team, arena, mate())) next = Step::kGrown;
        break;
      default:
        list.sampler.draw(team, state_);
        if (list.sampler.is_complete()) next = Step::kExtend;
    }
    as_leader(team, [&] {
      if (next == Step::kSearchMate) ++turn_;
      step_ = next;
    });
  }

  [[nodiscard]] GPUALIGN_HD bool is_seeding() const { return stage_ >= kFirstSeedStage; }
  [[nodiscard]] GPUALIGN_HD u32 mate_number() const { return first_mate_ ^ turn_; }
  [[nodiscard]] GPUALIGN_HD Mate& mate() { return state_.mates[mate_number()]; }

  GPUALIGN_HD void next_turn(Step step) {
    ++turn_;
    step_ = step;
  }

  GPUALIGN_HD bool stops_here() {
    if (state_.finished(mate_number())) mate().stopped = true;
    return mate().stopped;
  }

  GPUALIGN_HD void start_stage(const Context& context) {
    const Settings& settings = context.settings;
    if (!is_seeding() &&
        !(stage_ == kExactStage ? settings.exact_stage : settings.one_mismatch_stage)) {
      ++stage_;
      return;
    }
    const u32 rounds = lesser(rounds_, greater(state_.mates[0].packed.seed_interval,
                                               state_.mates[1].packed.seed_interval));
    if ((state_.mates[0].stopped && state_.mates[1].stopped) ||
        stage_ >= kFirstSeedStage + rounds) {
      step_ = Step::kSelect;
      return;
    }
    state_.mates[0].forget_hits();
    state_.mates[1].forget_hits();
    if (is_seeding()) store_.clear(context);
    turn_ = 0;
    step_ = Step::kSearchMate;
  }

  GPUALIGN_HD void start_search(const Context& context) {
    if (turn_ == 2) return order_mates();
    if (!is_seeding()) {
      if (mate().stopped) return next_turn(Step::kSearchMate);
      whole_read_.start(stage_ == kExactStage ? 0 : 1);
      step_ = Step::kWholeRead;
      return;
    }
    const u64 round = stage_ - kFirstSeedStage;
    const u32 interval = mate().packed.seed_interval;
    const u32 rounds = lesser(rounds_, interval);
    if (stops_here() || round >= rounds) return next_turn(Step::kSearchMate);
    const u64 shift = interval * round / rounds;
    if (shift > 0 && context.settings.seed_length + shift > mate().length()) {
      return next_turn(Step::kSearchMate);
    }
    mate().seed_shift = static_cast<u32>(shift);
    mate().seeds.reserve(state_.arena, 2 * seed_count(context.settings, mate()));
    step_ = Step::kSeeds;
  }

  GPUALIGN_HD void store_seeds(const Context& context) {
    store_.add(context, state_, mate_number());
    if (mate().seeds_with_hits == 0) {
      mate().stopped = true;
      turn_ = 1;  // Bowtie 2 then leaves the other mate unseeded in this round
    }
    next_turn(Step::kSearchMate);
  }

  GPUALIGN_HD void order_mates() {
    const Mate& first = state_.mates[0];
    const Mate& second = state_.mates[1];
    const bool second_leads =
        first.hit_rows > 0 && second.hit_rows > 0 &&
        (is_seeding() ? uniqueness(second) > uniqueness(first) : first.hit_rows > second.hit_rows);
    first_mate_ = second_leads ? 1 : 0;
    turn_ = 0;
    step_ = Step::kExtendMate;
  }

  GPUALIGN_HD void start_extension(const Context& context) {
    if (turn_ == 2) return end_stage(context);
    if (mate().hit_rows == 0 || stops_here()) return next_turn(Step::kExtendMate);
    if (is_seeding()) {
      extension_.list.start_ranking();
      step_ = Step::kRank;
      return;
    }
    extension_.start(context, state_, mate_number(), true);
    extension_.list.fill_with_whole_reads(context, state_, mate(), stage_ == kExactStage);
    step_ = Step::kExtend;
  }

  GPUALIGN_HD void start_growing(const Context& context) {
    step_ = Step::kGrow;
    if (extension_.start(context, state_, mate_number(), false)) return;
    mate().stopped = true;
    next_turn(Step::kExtendMate);
  }

  GPUALIGN_HD Status extend(const Context& context) {
    const Extension::Outcome outcome = extension_.step(context, state_);
    if (outcome == Extension::Outcome::kNeedsFill) return Status::kNeedsFill;
    if (outcome == Extension::Outcome::kRunning) return Status::kRunning;
    if (outcome == Extension::Outcome::kMateStops ||
        (!is_seeding() && mate().floor == mate().perfect)) {
      mate().stopped = true;
    }
    next_turn(Step::kExtendMate);
    return Status::kRunning;
  }

  GPUALIGN_HD void end_stage(const Context& context) {
    for (Mate& each : state_.mates) {
      if (each.seeds_with_hits > 0 &&
          each.hit_rows / each.seeds_with_hits < context.settings.effort.reseed_rows) {
        each.stopped = true;
      }
    }
    ++stage_;
    step_ = Step::kStage;
  }

  ReadState state_;
  WholeReadSearch whole_read_;
  SeedStore store_;
  Extension extension_;
  Selection selection_;
  u32 rounds_ = 0;
  u32 stage_ = kExactStage;
  u32 first_mate_ = 0;
  u32 turn_ = 0;
  Step step_ = Step::kStage;
  Status status_ = Status::kRunning;
};

}  // namespace gpualign::bowtie2
