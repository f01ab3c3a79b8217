// Room to sort one batch of suffixes, and sorts and sums of any size made of short launches.
//
// A Machine owns memory and runs steps: a GPU in the product, plain loops in the tests. It has
//   Array<T>, allocate<T>(count, purpose), available_bytes(), copy(to, from, bytes)
//   for_each(name, count, step)         calls step(0) .. step(count - 1)
//   sort_some(suffixes, spare, count)   sorts as many from the start as one launch may
//   sum_some(values, count)             likewise for an inclusive sum, of at least two values
// The last two work in place and give the number that they took.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "index/builder/sort_steps.hpp"

namespace gpualign::build {

template <typename Machine, typename Row>
class BatchWorkspace {
 public:
  static constexpr std::uint64_t kBytesPerSuffix =
      2 * (sizeof(std::uint64_t) + sizeof(Row)) + sizeof(std::uint32_t);

  BatchWorkspace(Machine& machine, std::uint64_t capacity)
      : machine_(machine),
        keys_(machine.template allocate<std::uint64_t>(2 * capacity, "sorting keys")),
        offsets_(machine.template allocate<Row>(2 * capacity, "sorting suffixes")),
        counts_(machine.template allocate<std::uint32_t>(capacity, "sorting counts")),
        suffixes_{keys_.data(), offsets_.data()},
        spare_(suffixes_.from(capacity)) {}

  [[nodiscard]] std::uint64_t capacity() const { return counts_.size(); }
  // A sort may exchange these two.
  [[nodiscard]] KeyedSuffixes<Row> suffixes() const { return suffixes_; }
  [[nodiscard]] KeyedSuffixes<Row> spare() const { return spare_; }
  [[nodiscard]] std::uint32_t* counts() { return counts_.data(); }

  void sort(std::uint64_t count) {
    std::vector<std::uint64_t> bounds = {0};
    for (std::uint64_t done = 0; done < count; bounds.push_back(done)) {
      done += machine_.sort_some(suffixes_.from(done), spare_.from(done), count - done);
    }
    while (bounds.size() > 2) bounds = merge_neighbours(std::move(bounds));
  }

  // Turns the first `count` counts into inclusive sums and gives the last.
  std::uint32_t sum_counts(std::uint64_t count) {
    // Each part starts on the last sum of the one before, which carries the total over.
    for (std::uint64_t last = 0; last + 1 < count;) {
      last += machine_.sum_some(counts() + last, count - last) - 1;
    }
    std::uint32_t total = 0;
    machine_.copy(&total, counts() + count - 1, sizeof total);
    return total;
  }

 private:
  template <typename T>
  using Array = typename Machine::template Array<T>;

  // Takes and gives the bounds of sorted runs.
  std::vector<std::uint64_t> merge_neighbours(std::vector<std::uint64_t> bounds) {
    if (bounds.size() % 2 == 0) bounds.push_back(bounds.back());
    std::vector<std::uint64_t> merged = {0};
    for (std::size_t run = 0; run + 2 < bounds.size(); run += 2) {
      const std::uint64_t start = bounds[run];
      const std::uint64_t count = bounds[run + 2] - start;
      machine_.for_each("merge_runs", count,
                        steps::MergeRuns<Row>{suffixes_.from(start), spare_.from(start),
                                              bounds[run + 1] - start, count});
      merged.push_back(bounds[run + 2]);
    }
    std::swap(suffixes_, spare_);
    return merged;
  }

  Machine& machine_;
  Array<std::uint64_t> keys_;
  Array<Row> offsets_;
  Array<std::uint32_t> counts_;
  KeyedSuffixes<Row> suffixes_;
  KeyedSuffixes<Row> spare_;
};

}  // namespace gpualign::build
