#include "sorting/sorted_output.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "base/system.hpp"
#include "sorting/duplicate_marker.hpp"
#include "sorting/raw_array.hpp"
#include "sorting/spill_file.hpp"

namespace gpualign::sorting {
namespace {

using Marks = std::span<const std::uint8_t>;

// A byte for each record in sorted order. A record may turn out a duplicate any number of records
// later, so all are judged before any is written. If the records were spilled, so are the marks.
class DuplicateMarks {
 public:
  DuplicateSummary find(RecordSorter& sorter, const SortPlan& plan, const std::string& folder) {
    if (sorter.spilled_runs() > 0) file_.emplace(folder);
    DuplicateMarker marker(plan.work_bytes, plan.threads);
    sorter.for_each_batch([&](const SortedBatch& batch) {
      marks_.reset(batch.records.size());
      const std::vector<std::uint64_t> late = marker.mark(batch.records, marks_.span());
      if (!file_) return;
      file_->append({characters().data(), marks_.size()});
      for (const std::uint64_t number : late) file_->overwrite(number, "\1");
    });
    return marker.summary();
  }

  // For each batch in turn.
  Marks next(std::size_t records) {
    if (file_) {
      marks_.reset(records);
      file_->read(given_, characters());
      given_ += records;
    }
    return marks_.span();
  }

 private:
  std::span<char> characters() { return {reinterpret_cast<char*>(marks_.data()), marks_.size()}; }

  RawArray<std::uint8_t> marks_;
  std::optional<SpillFile> file_;
  std::uint64_t given_ = 0;
};

// Threads encode parts into a ring. Whichever finds the oldest part ready writes, so none waits
// for its turn unless the ring is full.
class PartWriter {
 public:
  PartWriter(const SortPlan& plan, bool removes_duplicates, RecordWriter& writer)
      : plan_(plan),
        removes_duplicates_(removes_duplicates),
        writer_(writer),
        ring_(2 * plan.threads) {}

  // `marks` is empty if no duplicates are marked.
  void write(const SortedBatch& batch, Marks marks) {
    const std::size_t step = batch.records_in(plan_.part_bytes);
    const std::size_t first = written_;
    parallel_for(divide_up(batch.records.size(), step), plan_.threads, [&](std::size_t part) {
      const std::size_t begin = part * step;
      const std::size_t count = std::min(step, batch.records.size() - begin);
      try {
        make_part(first + part, batch.records.subspan(begin, count),
                  marks.empty() ? marks : marks.subspan(begin, count));
      } catch (...) {
        const std::lock_guard lock(mutex_);
        failed_ = true;
        slot_freed_.notify_all();
        throw;
      }
    });
  }

 private:
  struct Slot {
    EncodedPart part;
    bool ready = false;
  };

  void make_part(std::size_t part, std::span<const char* const> records, Marks marks) {
    std::unique_lock lock(mutex_);
    slot_freed_.wait(lock, [&] { return failed_ || part < written_ + ring_.size(); });
    if (failed_) return;
    ByteBuffer gathered;
    if (!spares_.empty()) {
      gathered = std::move(spares_.back());
      spares_.pop_back();
    }
    lock.unlock();

    Slot& slot = ring_[part % ring_.size()];
    gather(records, marks, gathered);
    writer_.encode(gathered, part, slot.part);

    lock.lock();
    spares_.push_back(std::move(gathered));
    slot.ready = true;
    write_ready_parts(lock);
  }

  void gather(std::span<const char* const> records, Marks marks, ByteBuffer& out) const {
    out.reserve(plan_.part_bytes + plan_.part_bytes / 4);
    visit_scattered(records, [&](std::size_t index, BamView record) {
      const bool duplicate = !marks.empty() && marks[index] != 0;
      if (duplicate && removes_duplicates_) return;
      const std::size_t start = out.size();
      out.append(record.bytes());
      bam::store<std::uint16_t>(out.data() + start + bam::kFlagsAt,
                                record.flags() | (duplicate ? bam::kDuplicate : 0));
    });
  }

  // The slot being written is no longer ready, which keeps other threads from writing.
  void write_ready_parts(std::unique_lock<std::mutex>& lock) {
    while (ring_[written_ % ring_.size()].ready) {
      Slot& slot = ring_[written_ % ring_.size()];
      slot.ready = false;
      lock.unlock();
      writer_.write(slot.part);
      lock.lock();
      ++written_;
      slot_freed_.notify_all();
    }
  }

  const SortPlan& plan_;
  bool removes_duplicates_;
  RecordWriter& writer_;
  std::mutex mutex_;
  std::condition_variable slot_freed_;
  std::vector<Slot> ring_;
  std::vector<ByteBuffer> spares_;
  std::size_t written_ = 0;  // parts
  bool failed_ = false;
};

}  // namespace

SortStats write_sorted(RecordSorter& sorter, const SortPlan& plan, const SinkOptions& options,
                       RecordWriter& writer) {
  SortStats stats;
  const Stopwatch sorting;
  sorter.finish();
  stats.spilled_runs = sorter.spilled_runs();
  stats.sort_seconds = sorting.seconds();

  DuplicateMarks marks;
  const bool removes = options.duplicates == SinkOptions::Duplicates::kRemove;
  if (options.marks()) {
    const Stopwatch marking;
    stats.duplicates = marks.find(sorter, plan, options.temporary_folder);
    stats.duplicates.removed = removes;
    stats.mark_seconds = marking.seconds();
  }

  const Stopwatch writing;
  PartWriter parts(plan, removes, writer);
  sorter.for_each_batch(
      [&](const SortedBatch& batch) { parts.write(batch, marks.next(batch.records.size())); });
  stats.write_seconds = writing.seconds();
  return stats;
}

}  // namespace gpualign::sorting
