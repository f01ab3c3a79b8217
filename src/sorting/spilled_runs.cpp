#include "sorting/spilled_runs.hpp"

#include <zstd.h>

#include <new>
#include <queue>
#include <utility>

#include "base/system.hpp"
#include "sorting/raw_array.hpp"

namespace gpualign::sorting {
namespace {

constexpr int kZstdLevel = -1;  // finds repeats only, which is most of the gain at twice the speed
constexpr std::size_t kBlocksPerTask = 16;

template <typename Context>
auto owned(Context* context, std::size_t (*release)(Context*)) {
  if (context == nullptr) throw std::bad_alloc();
  return std::unique_ptr<Context, decltype(release)>(context, release);
}

}  // namespace

class SpilledRuns::Merge {
 public:
  Merge(const SpilledRuns& owner, std::span<const Run> runs)
      : owner_(owner), plan_(owner.plan_), runs_(runs), cursors_(runs.size()) {
    for (std::size_t run = 0; run < runs.size(); ++run) offer_next_block(run);
  }

  void run(const BatchHandler& handle) {
    while (!unread_.empty()) {
      choose_blocks();
      parallel_for(divide_up(loads_.size(), kBlocksPerTask), plan_.threads, [&](std::size_t task) {
        const auto rest = std::span(loads_).subspan(task * kBlocksPerTask);
        read_blocks(rest.first(std::min(rest.size(), kBlocksPerTask)));
      });
      const SortInput input = take_ready_records();
      sorted_.reset(input.size());
      owner_.sorter_.sort(input, sorted_.span(), plan_.threads);
      handle({sorted_.span(), bytes_.size() * input.size() / entries_.size()});
    }
  }

 private:
  using Rank = std::pair<std::uint64_t, std::size_t>;  // a key and a run

  // Blocks from `first` up to `end` are chosen. Of the first, `taken` records are merged already.
  struct Cursor {
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t taken = 0;
  };

  struct Load {
    const Block* block;
    std::size_t run;
    std::size_t bytes_at;
    std::size_t entries_at;
  };

  void offer_next_block(std::size_t run) {
    const std::size_t next = cursors_[run].end;
    if (next < runs_[run].size()) unread_.emplace(runs_[run][next].first_key, run);
  }

  // A block that the last batch did not use up is read again: at most one of each run.
  void choose_blocks() {
    std::uint64_t cost = 0;
    do {
      const std::size_t run = unread_.top().second;
      unread_.pop();
      const Block& block = runs_[run][cursors_[run].end++];
      cost += block.plain_bytes + block.records * SortPlan::kBytesPerRecord;
      offer_next_block(run);
    } while (!unread_.empty() && cost < plan_.run_bytes);

    loads_.clear();
    std::size_t bytes = 0;
    std::size_t entries = 0;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      for (std::size_t i = cursors_[run].first; i < cursors_[run].end; ++i) {
        loads_.push_back({&runs_[run][i], run, bytes, entries});
        bytes += runs_[run][i].plain_bytes;
        entries += runs_[run][i].records;
      }
    }
    bytes_.reset(bytes);
    entries_.reset(entries);
  }

  void read_blocks(std::span<const Load> loads) {
    const auto context = owned(ZSTD_createDCtx(), ZSTD_freeDCtx);
    RawArray<char> stored;
    for (const Load& load : loads) {
      stored.reset(load.block->stored_bytes);
      owner_.file_->read(load.block->offset, stored.span());
      char* plain = &bytes_[load.bytes_at];
      const std::size_t size = load.block->plain_bytes;
      if (ZSTD_decompressDCtx(context.get(), plain, size, stored.data(), stored.size()) != size) {
        owner_.file_->fail("read", "it is damaged");
      }
      SortEntry* entry = &entries_[load.entries_at];
      plan_.for_each_record({plain, size}, [&](BamView record) {
        *entry++ = {plan_.key(record), record.data()};
      });
    }
  }

  // Those that come before every block that is still unread.
  SortInput take_ready_records() {
    SortInput input;
    for (const Load& load : loads_) {
      Cursor& cursor = cursors_[load.run];
      const auto rest =
          entries_.span().subspan(load.entries_at, load.block->records).subspan(cursor.taken);
      const auto end = std::partition_point(rest.begin(), rest.end(), [&](const SortEntry& entry) {
        return unread_.empty() || Rank(entry.key, load.run) <= unread_.top();
      });
      input.append({rest.begin(), end});
      cursor.taken += end - rest.begin();
      if (end == rest.end()) cursor = {cursor.first + 1, cursor.end, 0};
    }
    return input;
  }

  const SpilledRuns& owner_;
  const SortPlan& plan_;
  std::span<const Run> runs_;
  std::vector<Cursor> cursors_;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> unread_;  // each run's next block
  std::vector<Load> loads_;
  RawArray<char> bytes_;
  RawArray<SortEntry> entries_;
  RawArray<const char*> sorted_;
};

SpilledRuns::SpilledRuns(const SortPlan& plan, KeySorter& sorter, std::string folder)
    : plan_(plan),
      sorter_(sorter),
      folder_(std::move(folder)),
      file_(std::make_unique<SpillFile>(folder_)) {}

void SpilledRuns::add(const SortedBatch& run) {
  extend(runs_.emplace_back(), run, *file_);
}

void SpilledRuns::merge(const BatchHandler& handle) {
  while (runs_.size() > plan_.fan_in) merge_into_fewer_runs();
  Merge(*this, runs_).run(handle);
}

void SpilledRuns::merge_into_fewer_runs() {
  auto file = std::make_unique<SpillFile>(folder_);
  std::vector<Run> merged;
  for (std::span<const Run> rest = runs_; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), plan_.fan_in));
    Run& run = merged.emplace_back();
    Merge(*this, group).run([&](const SortedBatch& batch) { extend(run, batch, *file); });
    rest = rest.subspan(group.size());
  }
  runs_ = std::move(merged);
  file_ = std::move(file);
}

void SpilledRuns::extend(Run& run, const SortedBatch& batch, SpillFile& file) const {
  const std::size_t step = batch.records_in(std::max(plan_.part_bytes, 8 * plan_.block_bytes));
  std::vector<Run> parts(divide_up(batch.records.size(), step));
  parallel_for(parts.size(), plan_.threads, [&](std::size_t part) {
    const auto rest = batch.records.subspan(part * step);
    parts[part] = write_blocks(rest.first(std::min(rest.size(), step)), file);
  });
  for (const Run& part : parts) run.insert(run.end(), part.begin(), part.end());
}

SpilledRuns::Run SpilledRuns::write_blocks(std::span<const char* const> records,
                                           SpillFile& file) const {
  const auto context = owned(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (ZSTD_isError(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kZstdLevel)) ||
      ZSTD_isError(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1))) {
    throw std::logic_error("zstd refuses its settings");
  }
  Run blocks;
  ByteBuffer plain;
  ByteBuffer stored;
  visit_scattered(records, [&](std::size_t index, BamView record) {
    if (plain.empty()) blocks.push_back({plan_.key(record), stored.size(), 0, 0, 0});
    plain.append({record.data() - plan_.prefix_bytes, plan_.prefix_bytes + record.size()});
    ++blocks.back().records;
    if (plain.size() < plan_.block_bytes && index + 1 < records.size()) return;

    const std::size_t room = ZSTD_compressBound(plain.size());
    char* to = stored.room(room);
    const std::size_t size = ZSTD_compress2(context.get(), to, room, plain.data(), plain.size());
    if (ZSTD_isError(size)) throw std::bad_alloc();  // with that much room, the only cause
    stored.end_at(to + size);
    blocks.back().stored_bytes = size;
    blocks.back().plain_bytes = plain.size();
    plain.clear();
  });
  const std::uint64_t offset = file.append(stored.view());
  for (Block& block : blocks) block.offset += offset;
  return blocks;
}

}  // namespace gpualign::sorting
