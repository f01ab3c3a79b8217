// The open branches of one pass. They are expanded a round at a time, the cheapest first.
#pragma once

#include "gpualign/aligners/bowtie1/branch_heap.hpp"
#include "gpualign/aligners/bowtie1/workspace.hpp"

namespace gpualign::bowtie1 {

// Lives in the arena. Between rounds it holds one live branch, which has not walked yet.
struct alignas(Arena::kAlignment) Frontier {
  Pass pass{};
  u32 live_cost = 0;
  u32 min_cost = 0;
  u32 ruled_out = 0;  // it has no live branch after all, and finishes on its next round
  u32 live_node = 0;  // 0 for the root
  u32 live_fork = 0;
  u32 live_draw = 0;
  Random random{};
  Variant variant{};
  u32 root_penalty = 0;
  alignas(Arena::kAlignment) BranchHeap heap{};

  [[nodiscard]] GPUALIGN_HD u32 cost() const { return greater(min_cost, live_cost); }
};

// Runs one round of a frontier. It ends with a range, a rise in cost, or the end of the frontier.
template <typename Row>
class FrontierRound {
 public:
  u32 budget = 0;  // spawns left to the whole read or pair, or kUnlimited

  [[nodiscard]] GPUALIGN_HD bool running() const { return phase_ != Phase::kOver; }
  [[nodiscard]] GPUALIGN_HD u32 frontier_offset() const { return frontier_; }
  // Once it is over:
  [[nodiscard]] GPUALIGN_HD bool yielded() const { return yielded_; }  // into work.found
  [[nodiscard]] GPUALIGN_HD bool frontier_finished() const { return frontier_finished_; }

  GPUALIGN_HD void begin(const Context& context, Workspace<Row>& work, u32 frontier_offset) {
    frontier_ = frontier_offset;
    const Frontier& frontier = frontier_in(work);
    yielded_ = false;
    frontier_finished_ = false;
    cost_ = frontier.live_cost;
    const PackedRead read = work.read.mate(frontier.pass.mate);
    work.walker.aim(context, read, frontier.pass, frontier.variant);
    // Only a mismatch that costs nothing can put the heap out of order. Without one, any correct
    // queue gives the same hits, and the live branch need not pass through it.
    shape_matters_ =
        read.has(PackedRead::kHasFreeMismatch) && work.walker.length() > work.walker.seed();
    phase_ = Phase::kReady;
    if (frontier.ruled_out != 0 || (budget == 0 && !ends_in_one_step(context, work)))
      finish_frontier();
  }

  // The first half of a decision: from the end of a walk to the next live branch.
  GPUALIGN_HD void after_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ == Phase::kWalked) park(context, work);
    if (phase_ == Phase::kSpawn && !work.arena.overflowed()) spawn(work);
  }

  // The second half: sets the walker on the live branch.
  GPUALIGN_HD void start_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ != Phase::kReady) return;
    const Frontier& frontier = frontier_in(work);
    at_root_ = frontier.live_node == 0;
    if (at_root_) {
      work.walker.start_root(context, frontier.root_penalty);
    } else {
      work.walker.start_child(work.arena, frontier.live_node, frontier.live_fork,
                              frontier.live_draw);
    }
    phase_ = Phase::kWalked;
  }

 private:
  enum class Phase : u32 { kOver, kReady, kWalked, kSpawn };

  [[nodiscard]] GPUALIGN_HD Frontier& frontier_in(const Workspace<Row>& work) const {
    return work.arena.template at<Frontier>(frontier_);
  }

  [[nodiscard]] GPUALIGN_HD HeapShape heap_shape() const {
    return shape_matters_ ? HeapShape::binary() : HeapShape::wide();
  }

  GPUALIGN_HD void finish_frontier() {
    frontier_finished_ = true;
    phase_ = Phase::kOver;
  }

  // Bowtie's root skips the depths that its ftab covers, if they allow no mismatch.
  static GPUALIGN_HD u32 root_depth(const Context& context, const Walker<Row>& walker) {
    const u32 chars = context.index.ftab_chars;
    return walker.pass().gate(0, walker.seed()) >= chars ? chars : 0;
  }

  // With the budget spent, a frontier may still examine one depth, and what it yields there counts.
  [[nodiscard]] GPUALIGN_HD bool ends_in_one_step(const Context& context,
                                                  const Workspace<Row>& work) const {
    const Frontier& frontier = frontier_in(work);
    const u32 depth = frontier.live_node == 0
                          ? root_depth(context, work.walker)
                          : work.arena.template at<Fork<Row>>(frontier.live_fork).choices.depth + 1;
    return depth + 1 >= work.walker.length();
  }

  // A parked node's note is the added cost of its cheapest alternative.
  GPUALIGN_HD void park(const Context& context, Workspace<Row>& work) {
    const Walker<Row>& walker = work.walker;
    Frontier& frontier = frontier_in(work);
    yielded_ = walker.matched();
    if (yielded_) work.found = walker.found();
    if (yielded_ && at_root_ && root_depth(context, walker) == walker.length()) {
      // A read as long as the ftab is found without a step, and the frontier ends a round later.
      frontier.ruled_out = 1;
      phase_ = Phase::kOver;
      return;
    }
    const bool in_heap = shape_matters_ && !at_root_;
    const bool stays_at_root = in_heap && walker.left_forks() && walker.least_added_cost() == 0;
    if (in_heap && !stays_at_root) frontier.heap.pop(work.arena, heap_shape());
    if (walker.left_forks()) {
      const u32 added_cost = walker.least_added_cost();
      const Branch branch = Branch::parked(cost_ + added_cost, walker.depth(),
                                           walker.save_node(work.arena, added_cost));
      if (stays_at_root) {
        frontier.heap.root(work.arena) = branch;
      } else {
        frontier.heap.push(work.arena, heap_shape(), branch);
      }
    }
    phase_ = Phase::kSpawn;
    if (budget == 0 || frontier.heap.empty()) finish_frontier();
  }

  GPUALIGN_HD void spawn(Workspace<Row>& work) {
    Frontier& frontier = frontier_in(work);
    const Branch head = frontier.heap.root(work.arena);
    Node& node = work.arena.template at<Node>(head.node());
    const Node parent = node;
    const u32 cost = parent.stratum * kStratumCost + parent.penalty + parent.note;
    // A parent's rise in cost takes effect only when it comes up again.
    const bool stale = cost != head.cost();
    // Heap order. Even a free mismatch disturbs it only among branches of one cost.
    assert(cost >= head.cost() && head.cost() >= cost_);
    bool spent = false;
    if (!stale) {
      const u32 next_cost = pick_alternative(work.arena, frontier, head.node(), parent);
      node.note = static_cast<u16>(next_cost);
      spent = next_cost == kUnlimited;
    }
    if (stale || spent) frontier.heap.pop(work.arena, heap_shape());
    if (stale || shape_matters_) {
      frontier.heap.push(work.arena, heap_shape(), stale ? head.at_cost(cost) : Branch::live(cost));
    }
    if (stale) return;
    if (budget != kUnlimited && --budget == 0) {
      work.flags |= ReadResult::kCutShort;
      return finish_frontier();
    }
    frontier.live_cost = cost;
    phase_ = yielded_ || cost != cost_ ? Phase::kOver : Phase::kReady;
  }

  // Makes one of the three deepest cheapest forks the live branch. Gives the added cost of the
  // cheapest alternative that is left, or kUnlimited.
  static GPUALIGN_HD u32 pick_alternative(const Arena& arena, Frontier& frontier, u32 node_offset,
                                          const Node& node) {
    u64 candidates = 0;  // 16 bits each, the shallowest lowest: which fork, and its letters
    u32 count = 0;
    u32 next_cost = kUnlimited;
    node.for_each_fork<Row, 8>(arena, node_offset, [&](u32 nth, Choices choices) {
      if (choices.letters == 0) return true;
      if (choices.added_cost == node.note) {
        candidates = candidates << 16 | nth << 4 | choices.letters;
        ++count;
      } else {
        next_cost = lesser<u32>(next_cost, choices.added_cost);
      }
      return count < 3;
    });
    assert(count > 0);
    // A choice among one makes no draw.
    Random random = frontier.random;
    const u32 chosen = candidates >> 16 * (count > 1 ? random.draw() % count : 0) & 0xffff;
    const bool several_letters = popcount(chosen & 15) > 1;
    frontier.live_node = node_offset;
    frontier.live_fork = Node::fork_offset<Row>(node_offset, chosen >> 4);
    frontier.live_draw = several_letters ? random.draw() : 0;
    frontier.random = random;
    return count > 1 || several_letters ? node.note : next_cost;
  }

  Phase phase_ = Phase::kOver;
  u32 frontier_ = 0;
  u32 cost_ = 0;  // of every live branch in this round
  bool yielded_ = false;
  bool frontier_finished_ = false;
  bool shape_matters_ = false;
  bool at_root_ = false;
};

}  // namespace gpualign::bowtie1
