// A frontier's queue of branches.
#pragma once

#include "gpualign/aligners/bowtie1/arena.hpp"

namespace gpualign::bowtie1 {

// Branches order by cost, then the live one, then the deepest, then the oldest.
class Branch {
 public:
  Branch() = default;
  static GPUALIGN_HD Branch live(u32 cost) { return Branch(u64{cost} << kCostShift); }
  // Nodes are allocated in order of age.
  static GPUALIGN_HD Branch parked(u32 cost, u32 depth, u32 node) {
    assert(depth <= kDepthMask && cost < u32{1} << (64 - kCostShift));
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

// Where the children of a heap's entry lie. Entries count from 1, and the root's children are
// always 2 and 3, so that any entry's children lie side by side in one segment.
class HeapShape {
 public:
  static constexpr u32 kMostChildren = 4;

  // Moves its entries exactly as libstdc++'s heap does. Bowtie leaves a branch that parks at no
  // extra cost at the root, out of order, and the hits of a -n search then depend on the shape.
  static GPUALIGN_HD HeapShape binary() { return HeapShape(1); }
  // Half as deep, so it waits for memory half as often.
  static GPUALIGN_HD HeapShape wide() { return HeapShape(2); }

  [[nodiscard]] GPUALIGN_HD u32 parent(u32 entry) const { return (entry >> log2_) + log2_ - 1; }
  [[nodiscard]] GPUALIGN_HD u32 first_child(u32 entry) const {
    return greater<u32>(2, (entry + 1 - log2_) << log2_);
  }
  [[nodiscard]] GPUALIGN_HD u32 children_end(u32 entry) const {
    return (entry + 2 - log2_) << log2_;
  }

 private:
  GPUALIGN_HD explicit HeapShape(u32 log2) : log2_(log2) {}

  u32 log2_;  // of the number of children
};

// Until it is cleared, every call must give the same shape.
class BranchHeap {
 public:
  GPUALIGN_HD BranchHeap() { clear(); }

  [[nodiscard]] GPUALIGN_HD bool empty() const { return entries_.size() == 1; }
  [[nodiscard]] GPUALIGN_HD Branch& root(const Arena& arena) const { return entries_.at(arena, 1); }
  GPUALIGN_HD void clear() { entries_.resize(1); }

  // Does nothing on overflow.
  GPUALIGN_HD void push(Arena& arena, HeapShape shape, Branch branch) {
    if (!entries_.make_room(arena)) return;
    const Entries entries = entries_;
    entries_.resize(entries.size() + 1);
    sift_up(arena, shape, entries, entries.size(), branch);
  }

  // The hole sinks all the way to a leaf before the last entry is put into it.
  GPUALIGN_HD void pop(const Arena& arena, HeapShape shape) {
    assert(!empty());
    const Entries entries = entries_;
    const u32 end = entries.size() - 1;
    entries_.resize(end);
    if (end == 1) return;
    const Branch last = entries.at(arena, end);
    u32 hole = 1;
    Branch* hole_entry = &entries.at(arena, hole);
    for (u32 first = 2; first < end; first = shape.first_child(hole)) {
      Branch* const children = &entries.at(arena, first);
      const u32 count = lesser(shape.children_end(hole), end) - first;
      // Without a branch on `count`, all loads are under way before the first comparison.
      u32 side = 0;
      Branch best = children[0];
      for (u32 i = 1; i < HeapShape::kMostChildren; ++i) {
        const Branch child = children[lesser(i, count - 1)];
        side = child.precedes(best) ? i : side;
        best = child.precedes(best) ? child : best;
      }
      *hole_entry = best;
      hole_entry = children + side;
      hole = first + side;
    }
    sift_up(arena, shape, entries, hole, last);
  }

 private:
  using Entries = ArenaArray<Branch, 3>;

  static GPUALIGN_HD void sift_up(const Arena& arena, HeapShape shape, const Entries& entries,
                                  u32 hole, Branch branch) {
    Branch* hole_entry = &entries.at(arena, hole);
    for (; hole > 1; hole = shape.parent(hole)) {
      Branch& parent = entries.at(arena, shape.parent(hole));
      if (!branch.precedes(parent)) break;
      *hole_entry = parent;
      hole_entry = &parent;
    }
    *hole_entry = branch;
  }

  Entries entries_;
};

}  // namespace gpualign::bowtie1
