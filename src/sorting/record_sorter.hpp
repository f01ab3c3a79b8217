// Takes records in input order and gives them back by coordinate, within a memory budget.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <string>
#include <vector>

#include "base/byte_buffer.hpp"
#include "sorting/raw_array.hpp"
#include "sorting/sort_plan.hpp"
#include "sorting/spilled_runs.hpp"

namespace gpualign::sorting {

// Records that were neighbours in the input, with their keys.
struct Chunk {
  ByteBuffer bytes;
  RawArray<SortEntry> entries;

  [[nodiscard]] std::uint64_t memory_bytes() const {
    return sizeof(Chunk) + bytes.capacity() + entries.size() * SortPlan::kBytesPerRecord;
  }
};

class RecordSorter {
 public:
  RecordSorter(const SortPlan& plan, KeySorter& sorter, std::string temporary_folder);

  // Thread-safe. Keeps the memory of `records` unless much of it is unused, and leaves it empty.
  [[nodiscard]] std::vector<Chunk> make_chunks(ByteBuffer& records) const;

  // In input order. Waits only if the budget is used up and the last spill is still being written.
  void add(std::vector<Chunk> chunks);

  // After the last `add`: sorts what is held, or spills it if anything else has been.
  void finish();
  [[nodiscard]] std::size_t spilled_runs() const { return spills_; }

  // After `finish`, any number of times. If nothing was spilled, there is just one batch.
  void for_each_batch(const BatchHandler& handle);

 private:
  [[nodiscard]] Chunk make_chunk(ByteBuffer bytes, std::size_t records) const;
  [[nodiscard]] SortedBatch sort(std::deque<Chunk>& chunks, RawArray<const char*>& sorted) const;
  void start_spill();

  const SortPlan& plan_;
  KeySorter& sorter_;
  SpilledRuns runs_;
  std::deque<Chunk> chunks_;
  std::uint64_t held_bytes_ = 0;  // by chunks_
  std::size_t spills_ = 0;
  RawArray<const char*> sorted_;
  SortedBatch all_{};
  std::future<void> spill_;  // last, so that it is waited for before anything else goes
};

}  // namespace gpualign::sorting
