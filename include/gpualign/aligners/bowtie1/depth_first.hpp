// The depth-first engine: single reads under -v 0..2 and -n 0..3, without --best or -M.
//
// An engine is a state machine over a Workspace. While its walker moves, the back end steps the
// walker; otherwise it calls `decide`, which does a bounded amount of work. Between any two such
// calls the engine may be copied away and resumed.
#pragma once

#include "gpualign/aligners/bowtie1/workspace.hpp"

namespace gpualign::bowtie1 {

template <typename Row>
class DepthFirstSearch {
 public:
  Workspace<Row> work;

  GPUALIGN_HD void start(const Context& context, PackedRead read, Arena arena) {
    work.start(read, arena);
    work.finished = read.length() < context.plan.min_length;
    next_pass_ = 0;
    phase_ = Phase::kNextPass;
  }

  // The phases stand in the order in which they follow each other, so that one call usually gets
  // from the end of a walk to the start of the next.
  GPUALIGN_HD void decide(const Context& context) {
    if (phase_ == Phase::kWalked) end_walk(context);
    if (phase_ == Phase::kLocated) {
      const Place place = work.located_place(context);
      if (place.fragment != Place::kNowhere) work.add_hit(context, place);
      phase_ = Phase::kNextRow;
    }
    if (work.ended()) return;
    if (phase_ == Phase::kNextRow) {
      phase_ = work.locate_next_row(context) ? Phase::kLocated : Phase::kBacktrack;
    }
    if (phase_ == Phase::kBacktrack) backtrack(context);
    if (phase_ == Phase::kNextPass) next_pass(context);
  }

 private:
  enum class Phase : u32 { kWalked, kLocated, kNextRow, kBacktrack, kNextPass };

  // A node's note is the quality whose group of alternatives is drawing, if any.
  static constexpr u32 kNoGroup = 0xffff;

  GPUALIGN_HD void next_pass(const Context& context) {
    if (next_pass_ == context.plan.single.count) {
      work.finished = true;
      return;
    }
    const Pass pass = context.plan.single.passes[next_pass_++];
    random_ = other_random_ = Random(work.read.random_seed());
    node_ = finder_node_ = 0;
    extending_ = false;
    const u32 limit = context.plan.backtrack_limit;
    nodes_left_ = pass.split && limit != kUnlimited ? limit - 1 : kUnlimited;
    work.arena.release_from(Arena::kFirstOffset);
    work.walker.aim(context, work.read, pass, {});
    work.walker.start_root(context, 0);
    phase_ = Phase::kWalked;
  }

  GPUALIGN_HD void end_walk(const Context& context) {
    Walker<Row>& walker = work.walker;
    node_is_new_ = walker.left_forks();
    if (node_is_new_) node_ = walker.save_node(work.arena, kNoGroup);
    if (is_uncounted_node(context)) ++nodes_left_;
    phase_ = Phase::kBacktrack;
    if (!walker.matched() || work.arena.overflowed()) return;
    work.found = walker.found();
    if (walker.pass().finder) return extend(context);
    u64 draw = random_.draw();
    if (sizeof(Row) > sizeof(u32)) draw = draw << 32 | random_.draw();  // this engine alone
    work.begin_range(draw);
    phase_ = Phase::kNextRow;
  }

  // Bowtie looks such a child up in its ftab and, if it is absent, never opens a node for it.
  // That decides where --maxbts cuts a -n 2 search.
  [[nodiscard]] GPUALIGN_HD bool is_uncounted_node(const Context& context) const {
    const Walker<Row>& walker = work.walker;
    const IndexView& index = context.index;
    const u32 chars = index.ftab_chars;
    if (!walker.pass().split || !walker.died() || context.plan.backtrack_limit == kUnlimited ||
        context.plan.mismatches != 2 || walker.pass().half(walker.seed()) < chars ||
        edit_where(walker.edit()) + 2 > chars) {
      return false;
    }
    for (u32 offset = 0; work.read.has(PackedRead::kHasN) && offset < chars; ++offset) {
      if ((work.read.quality_byte(offset) & PackedRead::kIsN) != 0) return false;
    }
    if (walker.depth() <= chars) return true;
    // A jump may have passed the depth at which the string ran out.
    const BwtView& bwt = index.halves[walker.pass().mirror()];
    return walker.depth() <= index.kmer_length &&
           bwt.kmer_range<Row>(walker.window(), chars)->size() == 0;
  }

  // Bowtie lists all variants before it extends any. Extending each at once, on top of the
  // finder's stack and with the extensions' own stream, gives the same hits in the same order.
  GPUALIGN_HD void extend(const Context& context) {
    finder_node_ = node_;
    node_ = 0;
    switch_stage();
    work.arena.release_from(finder_node_ + sizeof(Node));
    work.walker.aim(context, work.read, work.found.pass.extension(),
                    work.found.as_variant(work.arena));
    work.walker.start_root(context, work.found.penalty);
    phase_ = Phase::kWalked;
  }

  GPUALIGN_HD void switch_stage() {
    const Random random = random_;
    random_ = other_random_;
    other_random_ = random;
    extending_ = !extending_;
  }

  GPUALIGN_HD void backtrack(const Context& context) {
    Node node{};
    for (;; node_ = node.parent) {
      if (node_ == 0 && extending_) {
        node_ = finder_node_;
        switch_stage();
        work.walker.aim(context, work.read, context.plan.single.passes[next_pass_ - 1], {});
      }
      if (node_ == 0) {
        phase_ = Phase::kNextPass;
        return;
      }
      node = work.arena.template at<Node>(node_);
      if (node.fork_count > 0) break;
    }
    if (nodes_left_ == 0 && !node_is_new_) return abandon_pass();

    const Candidate next = best_candidate(context, node);
    const bool at_last_depth = next.depth + 1 == work.walker.length();
    if (!at_last_depth && nodes_left_ != kUnlimited) {
      if (nodes_left_ == 0) return abandon_pass();
      --nodes_left_;
    }
    // Under -n a quality's only alternative makes no draw, but the last of several does.
    const bool draws = !context.plan.seeded || next.in_group > 1 || node.note == next.quality;
    if (draws) node.note = static_cast<u16>(next.quality);
    if (next.in_node == 1) node.fork_count = 0;
    work.arena.template at<Node>(node_) = node;
    work.arena.release_from(node_ + sizeof(Node));
    work.walker.start_child(work.arena, node_, next.fork, draws ? random_.draw() : 0);
    phase_ = Phase::kWalked;
  }

  struct Candidate {
    u32 fork;
    u32 depth;
    u32 quality;
    u32 in_group;  // alternatives left with this quality
    u32 in_node;   // alternatives left at all
  };

  // The deepest fork; under -n, the deepest of those with the lowest quality.
  [[nodiscard]] GPUALIGN_HD Candidate best_candidate(const Context& context,
                                                     const Node& node) const {
    Candidate best{0, 0, kUnlimited, 0, 0};
    node.for_each_fork<Row, 8>(work.arena, node_, [&](u32 nth, Choices choices) {
      const u32 fork = Node::fork_offset<Row>(node_, nth);
      const u32 count = popcount(u32{choices.letters});
      const u32 quality = context.plan.seeded ? choices.quality : 0;
      if (count > 0 && quality < best.quality)
        best = {fork, choices.depth, quality, 0, best.in_node};
      if (quality == best.quality) best.in_group += count;
      best.in_node += count;
      return true;
    });
    return best;
  }

  GPUALIGN_HD void abandon_pass() {
    work.flags |= ReadResult::kCutShort;
    phase_ = Phase::kNextPass;
  }

  Phase phase_ = Phase::kNextPass;
  u32 next_pass_ = 0;
  Random random_;
  Random other_random_;  // the extensions' while the finder runs, and the other way round
  u32 node_ = 0;         // the top of the stack
  u32 finder_node_ = 0;  // the top of the finder's stack while an extension runs
  u32 nodes_left_ = 0;   // of --maxbts
  bool extending_ = false;
  bool node_is_new_ = false;  // none of its alternatives has been tried
};

}  // namespace gpualign::bowtie1
