#include <algorithm>

#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "index/index_image.hpp"

namespace gpualign {
namespace {

constexpr u32 kKmersPerTask = 1 << 16;

template <typename Row>
void fill_kmer_tables(const IndexView& index, const BwtView& bwt, Range<Row>* tables, u32 longest,
                      unsigned threads) {
  for (u32 length = 1; length <= longest; ++length) {
    const u32 shorter_count = u32{1} << 2 * (length - 1);
    const u32 per_task = std::min(shorter_count, kKmersPerTask);
    parallel_for(shorter_count / per_task, threads, [&](std::size_t task) {
      with_fast_popcount([&] {
        for (u32 i = 0; i < per_task; ++i) {
          index.extend_kmer(bwt, tables, length, static_cast<u32>(task) * per_task + i);
        }
      });
    });
  }
}

}  // namespace

HostIndex::HostIndex(const IndexImage& image, unsigned threads) {
  view_ = image.load([this](std::size_t bytes) { return allocate(bytes); },
                     [](void* destination, std::size_t /*bytes*/, const IndexImage::Fill& fill) {
                       fill(static_cast<char*>(destination));
                     },
                     threads);
}

void HostIndex::add_kmer_tables(unsigned length, unsigned threads) {
  for (BwtView& bwt : view_.halves) {
    if (bwt.blocks == nullptr) continue;
    void* tables = allocate(view_.kmer_table_bytes(length));
    with_row_type(view_.large, [&]<typename Row>(Row) {
      fill_kmer_tables(view_, bwt, static_cast<Range<Row>*>(tables), length, threads);
    });
    bwt.kmers = tables;
  }
  view_.kmer_length = length;
}

unsigned HostIndex::kmer_length_for(std::uint64_t expected_reads) const {
  // 12 takes 180 MB a direction; longer tables gain less than they cost in cache misses and memory.
  constexpr unsigned kLongestKmer = 12;
  // An entry costs about one step to make, and a read saves dozens.
  const std::uint64_t entries = std::min(view_.text_length, 16 * expected_reads);
  unsigned length = 0;
  while (length < kLongestKmer && std::uint64_t{4} << 2 * length <= entries) ++length;
  return length;
}

void* HostIndex::allocate(std::size_t bytes) {
  tables_.emplace_back().resize(bytes);
  return tables_.back().data();
}

}  // namespace gpualign
