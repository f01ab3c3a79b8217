#include "sorting/record_sorter.hpp"

#include <malloc.h>

#include <utility>

namespace gpualign::sorting {
namespace {

ByteBuffer copy_of(std::string_view bytes) {
  ByteBuffer copy;
  copy.append(bytes);
  return copy;
}

}  // namespace

RecordSorter::RecordSorter(const SortPlan& plan, KeySorter& sorter, std::string temporary_folder)
    : plan_(plan), sorter_(sorter), runs_(plan, sorter, std::move(temporary_folder)) {}

Chunk RecordSorter::make_chunk(ByteBuffer bytes, std::size_t records) const {
  Chunk chunk{std::move(bytes), RawArray<SortEntry>(records)};
  SortEntry* entry = chunk.entries.data();
  plan_.for_each_record(chunk.bytes.view(), [&](BamView record) {
    *entry++ = {plan_.key(record), record.data()};
  });
  return chunk;
}

std::vector<Chunk> RecordSorter::make_chunks(ByteBuffer& records) const {
  std::vector<Chunk> chunks;
  std::string_view rest = records.view();
  std::size_t count = 0;
  plan_.for_each_record(records.view(), [&](BamView record) {
    ++count;
    const std::size_t size = record.data() + record.size() - rest.data();
    if (size < plan_.run_bytes / 4) return;  // only a small budget makes a piece several chunks
    chunks.push_back(make_chunk(copy_of(rest.substr(0, size)), std::exchange(count, 0)));
    rest.remove_prefix(size);
  });
  if (count > 0 && chunks.empty() && 2 * rest.size() >= records.capacity()) {
    chunks.push_back(make_chunk(std::exchange(records, {}), count));
  } else if (count > 0) {
    chunks.push_back(make_chunk(copy_of(rest), count));
  }
  records.clear();
  return chunks;
}

void RecordSorter::add(std::vector<Chunk> chunks) {
  for (Chunk& chunk : chunks) {
    held_bytes_ += chunk.memory_bytes();
    chunks_.push_back(std::move(chunk));
    while (held_bytes_ > (spills_ == 0 ? plan_.held_bytes : plan_.run_bytes)) start_spill();
  }
}

void RecordSorter::start_spill() {
  if (spill_.valid()) spill_.get();
  std::deque<Chunk> oldest;
  std::uint64_t bytes = 0;
  do {
    bytes += chunks_.front().memory_bytes();
    oldest.push_back(std::move(chunks_.front()));
    chunks_.pop_front();
  } while (!chunks_.empty() && bytes < plan_.run_bytes);
  held_bytes_ -= bytes;
  ++spills_;
  spill_ = std::async(std::launch::async, [this, run = std::move(oldest)]() mutable {
    {
      RawArray<const char*> sorted;
      runs_.add(sort(run, sorted));
      run.clear();
    }
    // Each thread's heap would otherwise keep the most that it ever held.
    if (plan_.run_bytes >= 1 << 20) malloc_trim(0);
  });
}

SortedBatch RecordSorter::sort(std::deque<Chunk>& chunks, RawArray<const char*>& sorted) const {
  SortInput input;
  std::uint64_t bytes = 0;
  for (Chunk& chunk : chunks) {
    input.append(chunk.entries.span());
    bytes += chunk.bytes.size();
  }
  sorted.reset(input.size());
  sorter_.sort(input, sorted.span(), plan_.threads);
  return {sorted.span(), bytes};
}

void RecordSorter::finish() {
  if (spills_ == 0) {
    all_ = sort(chunks_, sorted_);
    return;
  }
  while (!chunks_.empty()) start_spill();
  spill_.get();
}

void RecordSorter::for_each_batch(const BatchHandler& handle) {
  if (spills_ == 0) return handle(all_);
  runs_.merge(handle);
}

}  // namespace gpualign::sorting
