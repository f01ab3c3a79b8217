// Suffix sorting with libdivsufsort.
#include <divsufsort.h>
#include <divsufsort64.h>

#include <algorithm>
#include <limits>
#include <new>

#include "base/system.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {
namespace {

constexpr std::uint64_t kTaskRows = std::uint64_t{1} << 20;
constexpr std::uint64_t kNarrowLimit = std::numeric_limits<saidx_t>::max();

void for_each_range(std::uint64_t count, unsigned threads,
                    const std::function<void(std::uint64_t, std::uint64_t)>& task) {
  parallel_for((count + kTaskRows - 1) / kTaskRows, threads,
               [&](std::size_t i) { task(i * kTaskRows, std::min(count, (i + 1) * kTaskRows)); });
}

// The library's end marker sorts first and Bowtie's last, so this sorts the complemented text.
// The result is the rows from n - 1 down to 0.
template <typename Offset, typename Sort>
ByteBuffer sort_backwards(const PackedText& text, unsigned threads, Sort sort) {
  ByteBuffer letters;
  letters.resize(text.size());
  auto* letter = reinterpret_cast<sauchar_t*>(letters.data());
  for_each_range(text.size(), threads, [&](std::uint64_t first, std::uint64_t end) {
    const std::uint64_t* words = text.words();
    for (std::uint64_t i = first; i < end; ++i) letter[i] = 3 - fasta::base_at(words, i);
  });
  ByteBuffer suffixes;
  suffixes.resize(text.size() * sizeof(Offset));
  auto* offsets = reinterpret_cast<Offset*>(suffixes.data());
  if (sort(letter, offsets, static_cast<Offset>(text.size())) != 0) throw std::bad_alloc();
  return suffixes;
}

template <typename Offset, typename Sort>
Transform transform_with(const PackedText& text, const IndexShape& shape, unsigned threads,
                         Sort sort) {
  const std::uint64_t n = text.size();
  const ByteBuffer suffixes = sort_backwards<Offset>(text, threads, sort);
  const auto* offsets = reinterpret_cast<const Offset*>(suffixes.data());
  Transform result(n + 1, shape);
  auto* bwt = reinterpret_cast<std::uint64_t*>(result.bwt.data());
  for_each_range(n + 1, threads, [&](std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t row = first; row < end;) {
      std::uint64_t word = 0;
      for (unsigned slot = 0; slot < kWordBases && row < end; ++slot, ++row) {
        const std::uint64_t offset = row == n ? n : offsets[n - 1 - row];
        word |= std::uint64_t{base_before(text.words(), offset)} << 2 * slot;
        if (offset == 0) result.marker_row = row;
        if (shape.is_sampled(row)) {
          shape.store_word(result.samples.data(), row >> shape.offset_rate, offset);
        }
      }
      bwt[(row - 1) / kWordBases] = word;
    }
  });
  return result;
}

}  // namespace

Transform transform_on_cpu(const PackedText& text, const IndexShape& shape, unsigned threads) {
  Transform result = sorts_wide(text.size(), shape, kNarrowLimit)
                         ? transform_with<saidx64_t>(text, shape, threads, divsufsort64)
                         : transform_with<saidx_t>(text, shape, threads, divsufsort);
  result.kmer_counts.resize(kmer_total(shape.ftab_bases));
  for (std::uint64_t offset = 0; offset < text.size(); ++offset) {
    ++result.kmer_counts[kmer_at(text.words(), offset, shape.ftab_bases)];
  }
  return result;
}

std::uint64_t cpu_transform_bytes(std::uint64_t bases, const IndexShape& shape) {
  const std::uint64_t suffixes = bases * (sorts_wide(bases, shape, kNarrowLimit) ? 8 : 4);
  const std::uint64_t outputs = bases / 4 + shape.samples_before(bases + 1) * shape.word_bytes;
  const std::uint64_t counts = kmer_total(shape.ftab_bases) * sizeof(std::uint64_t);
  return std::max(suffixes + std::max(bases, outputs), outputs + counts);
}

}  // namespace gpualign::build
