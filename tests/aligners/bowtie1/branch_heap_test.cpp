#include "gpualign/aligners/bowtie1/branch_heap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace gpualign::bowtie1 {
namespace {

constexpr u32 kOperations = 20'000;

bool follows(Branch a, Branch b) {
  return b.precedes(a);
}

// Fills a heap and drains it beside libstdc++'s, and compares their roots all the way.
void expect_as_standard_heap(HeapShape shape, bool spoils_order) {
  std::vector<u64> memory(4 * std::size_t{kOperations});
  Arena arena(reinterpret_cast<char*>(memory.data()), memory.size() * sizeof(u64));
  BranchHeap heap;
  std::vector<Branch> standard;
  std::mt19937 random(shape.first_child(3));
  for (u32 node = 1; node < kOperations || !standard.empty(); ++node) {
    const Branch branch = Branch::parked(random() % 8, random() % 30, node);
    if (standard.empty() || (node < kOperations && random() % 5 < 3)) {
      heap.push(arena, shape, branch);
      standard.push_back(branch);
      std::push_heap(standard.begin(), standard.end(), follows);
    } else if (spoils_order && random() % 4 == 0) {
      heap.root(arena) = standard.front() = branch;
    } else {
      heap.pop(arena, shape);
      std::pop_heap(standard.begin(), standard.end(), follows);
      standard.pop_back();
    }
    ASSERT_FALSE(arena.overflowed());
    ASSERT_EQ(heap.empty(), standard.empty());
    if (standard.empty()) continue;
    ASSERT_EQ(heap.root(arena).node(), standard.front().node()) << "operation " << node;
  }
}

TEST(BranchHeap, WideGivesBranchesInOrder) {
  expect_as_standard_heap(HeapShape::wide(), false);
}

TEST(BranchHeap, BinaryMovesAsTheStandardHeapEvenOutOfOrder) {
  expect_as_standard_heap(HeapShape::binary(), true);
}

}  // namespace
}  // namespace gpualign::bowtie1
