// A lane's queue of branches.
#pragma once

#include "gpualign/search/arena.hpp"

namespace gpualign::search {

// Branches order by cost, then the live one, then the deepest, then the oldest.
class Branch {
 public:
  Branch() = default;
  static GPUALIGN_HD Branch live(u32 cost) { return Branch(u64{cost} << kCostShift); }
  // Nodes are allocated in order of age.
  static GPUALIGN_HD Branch parked(u32 cost, u32 depth, u32 node) {
    return Branch(u64{cost} << kCostShift | u64{kDepthMask - depth} << 32 | node);
  }

  [[nodiscard]] GPUALIGN_HD u32 cost() const { return static_cast<u32>(key_ >> kCostShift); }
  [[nodiscard]] GPUALIGN_HD u32 node() const { return static_cast<u32>(key_); }
  [[nodiscard]] GPUALIGN_HD Branch at_cost(u32 cost) const {
    return Branch(u64{cost} << kCostShift | (key_ & ((u64{1} << kCostShift) - 1)));
  }
  [[nodiscard]] GPUALIGN_HD bool precedes(Branch other) const { return key_ < other.key_; }

 private:
  static constexpr u32 kDepthMask = 0x7ff;
  static constexpr u32 kCostShift = 43;

  GPUALIGN_HD explicit Branch(u64 key) : key_(key) {}

  u64 key_ = 0;
};

// A binary heap that moves its entries exactly as libstdc++'s does. Bowtie leaves a branch that
// parks at no extra cost at the root, out of order, and from then on the hits of a -n search
// depend on the heap's shape.
//
// Entries count from 1, so that the children of i, 2i and 2i + 1, lie side by side in one segment.
class BranchHeap {
 public:
  GPUALIGN_HD BranchHeap() { clear(); }

  [[nodiscard]] GPUALIGN_HD bool empty() const { return entries_.size() == 1; }
  [[nodiscard]] GPUALIGN_HD Branch& root(const Arena& arena) const { return entries_.at(arena, 1); }
  GPUALIGN_HD void clear() { entries_.resize(1); }

  // Does nothing on overflow.
  GPUALIGN_HD void push(Arena& arena, Branch branch) {
    if (!entries_.make_room(arena)) return;
    const Entries entries = entries_;
    entries_.resize(entries.size() + 1);
    sift_up(arena, entries, entries.size(), branch);
  }

  // The hole sinks all the way to a leaf before the last entry is put into it.
  GPUALIGN_HD void pop(const Arena& arena) {
    const Entries entries = entries_;
    const u32 end = entries.size() - 1;
    entries_.resize(end);
    if (end == 1) return;
    const Branch last = entries.at(arena, end);
    u32 hole = 1;
    Branch* hole_entry = &entries.at(arena, hole);
    while (2 * hole < end) {
      // One pair of these eight is compared two rounds from now.
      if (kOnGpu && u64{8} * hole < end) prefetch_64_bytes(&entries.at(arena, 8 * hole));
      Branch* const children = &entries.at(arena, 2 * hole);
      const Branch left = children[0];
      const Branch right = children[1];  // at worst `last`
      const u32 side = 2 * hole + 1 < end && right.precedes(left) ? 1 : 0;
      *hole_entry = side != 0 ? right : left;
      hole_entry = children + side;
      hole = 2 * hole + side;
    }
    sift_up(arena, entries, hole, last);
  }

 private:
  using Entries = ArenaArray<Branch, 3>;

  static GPUALIGN_HD void sift_up(const Arena& arena, const Entries& entries, u32 hole,
                                  Branch branch) {
    Branch* hole_entry = &entries.at(arena, hole);
    for (; hole > 1; hole /= 2) {
      Branch& parent = entries.at(arena, hole / 2);
      if (!branch.precedes(parent)) break;
      *hole_entry = parent;
      hole_entry = &parent;
    }
    *hole_entry = branch;
  }

  Entries entries_;
};

}  // namespace gpualign::search
