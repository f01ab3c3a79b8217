#include "index/index_image.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "index/bwt_reader.hpp"
#include "index/cross_check.hpp"

namespace gpualign {
namespace {

// Lays the tables out, notes how each piece is made, and points a view at them.
class TableList {
 public:
  TableList(const IndexFiles& files, const FragmentTable& fragments, IndexImage::Allocate allocate)
      : files_(files), fragments_(fragments), allocate_(std::move(allocate)) {
    view_.text_length = files.text_length();
    view_.ftab_chars = files.forward.ftab_chars;
    view_.large = files.layout.large;
    add_half(files.forward, view_.halves[0]);
    if (files.mirror) add_half(*files.mirror, view_.halves[1]);
    if (files.text) add_text(*files.text);
    add_fragments();
  }

  IndexView fill(const IndexImage::Deliver& deliver, unsigned threads) {
    std::vector<std::pair<const Table*, u64>> pieces;
    u64 total_bytes = 0;
    for (const Table& table : tables_) {
      for (u64 at = 0; at < table.bytes; at += IndexImage::kPieceBytes) {
        pieces.emplace_back(&table, at);
      }
      total_bytes += table.bytes;
    }
    threads = static_cast<unsigned>(std::min<u64>(threads, total_bytes / IndexImage::kPieceBytes));
    parallel_for(pieces.size(), threads, [&](std::size_t i) {
      const Table& table = *pieces[i].first;
      const u64 at = pieces[i].second;
      const std::size_t bytes = std::min<u64>(IndexImage::kPieceBytes, table.bytes - at);
      deliver(table.address + at, bytes, [&](char* piece) { table.read(at, {piece, bytes}); });
    });
    cross_check(files_);
    if (files_.text) check_text_counts(*files_.text);
    return view_;
  }

 private:
  using ReadPiece = std::function<void(u64 offset, std::span<char> piece)>;
  struct Table {
    char* address;
    u64 bytes;
    ReadPiece read;
  };

  void* add_bytes(u64 bytes, ReadPiece read) {
    tables_.push_back({static_cast<char*>(allocate_(bytes)), bytes, std::move(read)});
    return tables_.back().address;
  }

  // A table whose entry i is make(i).
  template <typename Entry, typename Make>
  const Entry* add_entries(u64 count, Make make) {
    return static_cast<Entry*>(
        add_bytes(count * sizeof(Entry), [make](u64 offset, std::span<char> piece) {
          for (std::size_t at = 0; at < piece.size(); at += sizeof(Entry)) {
            const Entry entry = make((offset + at) / sizeof(Entry));
            std::memcpy(&piece[at], &entry, sizeof entry);
          }
        }));
  }

  void add_half(const IndexHalf& half, BwtView& bwt) {
    const BwtReader reader(half, files_.layout);
    bwt.dollar_row = half.dollar_row;
    bwt.sample_shift = half.sample_shift;
    bwt.blocks = static_cast<BwtBlock*>(add_bytes(
        reader.block_count() * sizeof(BwtBlock), [reader](u64 offset, std::span<char> piece) {
          reader.read_blocks(offset / sizeof(BwtBlock), {reinterpret_cast<BwtBlock*>(piece.data()),
                                                         piece.size() / sizeof(BwtBlock)});
        }));
    bwt.samples = add_bytes(
        half.sample_count() * view_.row_bytes(), [&half](u64 offset, std::span<char> piece) {
          half.sample_file.read(IndexHalf::kSampleOffset + offset, piece.data(), piece.size());
        });
    if (!view_.large) return;
    bwt.superblocks = reinterpret_cast<const u64*>(add_entries<BwtReader::Rows>(
        ((half.text_length + 1) >> kSuperblockShift) + 1,
        [reader](u64 i) { return reader.read_row(i << kSuperblockShift).next_rows; }));
  }

  void add_text(const IndexFile& text) {
    // Zeros follow the text, for loads that run past its end.
    const u64 padded_bytes = (text.size() / sizeof(u64) + 2) * sizeof(u64);
    view_.text =
        static_cast<u32*>(add_bytes(padded_bytes, [this, &text](u64 offset, std::span<char> piece) {
          const u64 stored =
              std::min<u64>(piece.size(), text.size() - std::min(offset, text.size()));
          text.read(offset, piece.data(), stored);
          std::ranges::fill(piece.subspan(stored), 0);
          with_fast_popcount([&] { count_text(piece); });
        }));
  }

  void count_text(std::span<const char> piece) {
    constexpr u64 kLowBits = 0x5555555555555555;
    u64 c_or_t = 0;
    u64 g_or_t = 0;
    for (std::size_t at = 0; at < piece.size(); at += sizeof(u64)) {
      u64 letters = 0;
      std::memcpy(&letters, &piece[at], sizeof letters);
      c_or_t += popcount(letters & kLowBits);
      g_or_t += popcount(letters & ~kLowBits);
    }
    text_c_or_t_ += c_or_t;
    text_g_or_t_ += g_or_t;
  }

  void check_text_counts(const IndexFile& text) const {
    const auto& first = files_.forward.first_rows;
    if (text_c_or_t_ != first[2] - first[1] + first[4] - first[3] ||
        text_g_or_t_ != first[4] - first[2]) {
      text.refuse("is damaged or from another build than " + files_.forward.bwt_file.path());
    }
  }

  void add_fragments() {
    const FragmentView host = fragments_.view();
    view_.fragments = host;
    view_.fragments.entries =
        add_entries<Fragment>(host.count + u64{1}, [host](u64 i) { return host.entries[i]; });
    view_.fragments.buckets =
        add_entries<u32>(fragments_.bucket_count(), [host](u64 i) { return host.buckets[i]; });
    view_.reference_ends =
        add_entries<u32>(files_.references.size(), [this](u64 i) { return reference_end(i); });
  }

  [[nodiscard]] u32 reference_end(u64 reference) const {
    const std::vector<Fragment>& all = files_.fragments;
    const std::size_t next =
        std::ranges::upper_bound(all, reference, {}, &Fragment::reference) - all.begin();
    if (next == 0 || all[next - 1].reference != reference) return 0;  // gaps only
    const Fragment& last = all[next - 1];
    return last.reference_start + static_cast<u32>(files_.fragment_end(next - 1) - last.text_start);
  }

  const IndexFiles& files_;
  const FragmentTable& fragments_;
  IndexImage::Allocate allocate_;
  IndexView view_;
  std::vector<Table> tables_;
  std::atomic<u64> text_c_or_t_ = 0;
  std::atomic<u64> text_g_or_t_ = 0;
};

}  // namespace

IndexImage::IndexImage(const IndexFiles& files) : files_(files), fragments_(files) {}

u64 IndexImage::bytes() const {
  u64 total = 0;
  const TableList sizing(files_, fragments_, [&](std::size_t bytes) -> void* {
    total += bytes;
    return nullptr;
  });
  return total;
}

IndexView IndexImage::load(const Allocate& allocate, const Deliver& deliver,
                           unsigned threads) const {
  return TableList(files_, fragments_, allocate).fill(deliver, threads);
}

}  // namespace gpualign
