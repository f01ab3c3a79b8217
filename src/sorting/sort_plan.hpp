// How records lie in memory while they are sorted, and how the memory budget is shared out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "records/bam_view.hpp"
#include "sorting/key_sorter.hpp"

namespace gpualign::sorting {

struct SortPlan {
  // Beside its bytes, a record needs its entry, room to sort that, a place in the order and a mark.
  static constexpr std::size_t kBytesPerRecord =
      sizeof(SortEntry) + KeySorter::kScratchBytes + sizeof(const char*) + 1;

  SortPlan(std::uint64_t budget_bytes, unsigned thread_count, std::size_t references,
           std::size_t prefix)
      : threads(thread_count),
        reference_count(references),
        prefix_bytes(prefix),
        held_bytes(budget_bytes / 4 * 3),
        work_bytes(budget_bytes / 4),
        run_bytes(held_bytes / 2),
        part_bytes(std::clamp<std::uint64_t>(work_bytes / (4 * threads), 4 << 10, 15 << 18)),
        block_bytes(std::clamp<std::uint64_t>(run_bytes / 64, 1 << 10, 64 << 10)),
        fan_in(std::max<std::uint64_t>(run_bytes / (4 * block_bytes), 8)) {}

  unsigned threads;
  std::size_t reference_count;
  std::size_t prefix_bytes;  // stored before each record, and moved with it
  std::uint64_t held_bytes;  // for records, with kBytesPerRecord each
  std::uint64_t work_bytes;  // for marking duplicates, or for the parts that threads work on
  std::uint64_t run_bytes;   // one run is spilled while the next fills; also a batch of a merge
  std::size_t part_bytes;    // what a thread gathers at a time
  std::size_t block_bytes;   // the unit in which runs are compressed and read back
  std::size_t fan_in;        // the most runs in one merge

  // Reference, with none last; position; strand.
  [[nodiscard]] std::uint64_t key(BamView record) const {
    const std::uint64_t reference = record.reference() < 0 ? reference_count : record.reference();
    return reference << 33 | std::uint64_t{record.position() + 1U} << 1 | record.has(bam::kReverse);
  }

  // Calls `visit` with each of the stored records in `bytes`.
  template <typename Visit>
  void for_each_record(std::string_view bytes, Visit visit) const {
    for (std::size_t at = 0; at < bytes.size();) {
      const BamView record(bytes.data() + at + prefix_bytes);
      bam::read_ahead(record.data());
      at += prefix_bytes + record.size();
      visit(record);
    }
  }
};

// Neighbours in the sorted order, valid during the call that gets them.
struct SortedBatch {
  std::span<const char* const> records;
  std::uint64_t bytes;  // roughly, of them all

  // How many records make about `part_bytes`.
  [[nodiscard]] std::size_t records_in(std::size_t part_bytes) const {
    return part_bytes / (bytes / std::max<std::size_t>(records.size(), 1) + 1) + 1;
  }
};

using BatchHandler = std::function<void(const SortedBatch&)>;

// Calls `visit` with the index and the record, for each in turn. The records lie all over memory,
// so each is asked for early: its start first, and then, with its size known, the rest.
template <typename Visit>
void visit_scattered(std::span<const char* const> records, Visit visit) {
  constexpr std::size_t kStep = 24;
  constexpr std::size_t kLineBytes = 64;
  constexpr int kIntoL2 = 2;  // which takes more requests at once than L1
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (i + 2 * kStep < records.size()) {
      __builtin_prefetch(records[i + 2 * kStep], 0, kIntoL2);
      const char* start = records[i + kStep];
      const std::size_t last = BamView(start).size() - 1;
      __builtin_prefetch(start + std::min(last, kLineBytes), 0, kIntoL2);
      __builtin_prefetch(start + std::min(last, 2 * kLineBytes), 0, kIntoL2);
      __builtin_prefetch(start + std::min(last, 3 * kLineBytes), 0, kIntoL2);
      __builtin_prefetch(start + last, 0, kIntoL2);
    }
    visit(i, BamView(records[i]));
  }
}

}  // namespace gpualign::sorting
