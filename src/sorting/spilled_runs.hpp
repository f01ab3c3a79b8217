// Sorted runs of records in a temporary file, and their merge.
//
// A run is a series of zstd blocks whose first keys are known. A merge reads the blocks that come
// next by that key, as many as fit in memory, and sorts their records. So it is as parallel as a
// sort in memory, and has no heap of records.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sorting/sort_plan.hpp"
#include "sorting/spill_file.hpp"

namespace gpualign::sorting {

class SpilledRuns {
 public:
  // Creates the file at once, so that a bad folder is known before any work.
  SpilledRuns(const SortPlan& plan, KeySorter& sorter, std::string folder);

  // Runs are added in input order.
  void add(const SortedBatch& run);
  [[nodiscard]] std::size_t count() const { return runs_.size(); }

  // Gives all records in order; equal keys in the order of their runs. May be called again.
  void merge(const BatchHandler& handle);

 private:
  struct Block {
    std::uint64_t first_key;
    std::uint64_t offset;
    std::uint32_t stored_bytes;
    std::uint32_t plain_bytes;
    std::uint32_t records;
  };
  using Run = std::vector<Block>;
  class Merge;

  void extend(Run& run, const SortedBatch& batch, SpillFile& file) const;
  [[nodiscard]] Run write_blocks(std::span<const char* const> records, SpillFile& file) const;
  void merge_into_fewer_runs();

  const SortPlan& plan_;
  KeySorter& sorter_;
  std::string folder_;
  std::unique_ptr<SpillFile> file_;
  std::vector<Run> runs_;
};

}  // namespace gpualign::sorting
