// What suffix sorting yields for one direction of an index, and the two ways to get it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/byte_buffer.hpp"
#include "cuda/runtime/devices.hpp"
#include "gpualign/host_device.hpp"
#include "index/fasta/packed_text.hpp"

namespace gpualign::build {

using fasta::kWordBases;
using fasta::PackedText;

struct IndexShape {
  unsigned word_bytes = 4;
  unsigned offset_rate = 5;  // every 2^offset_rate-th row is sampled
  unsigned ftab_bases = 10;
  bool bowtie2 = false;

  [[nodiscard]] GPUALIGN_HD bool is_sampled(std::uint64_t row) const {
    return (row & ((std::uint64_t{1} << offset_rate) - 1)) == 0;
  }
  [[nodiscard]] GPUALIGN_HD std::uint64_t samples_before(std::uint64_t row) const {
    return (row + (std::uint64_t{1} << offset_rate) - 1) >> offset_rate;
  }
  // `words` is aligned.
  GPUALIGN_HD void store_word(void* words, std::uint64_t index, std::uint64_t value) const {
    if (word_bytes == 4) {
      static_cast<std::uint32_t*>(words)[index] = static_cast<std::uint32_t>(value);
    } else {
      static_cast<std::uint64_t*>(words)[index] = value;
    }
  }
};

// Whether a sorter whose 32-bit offsets end at `narrow_limit` uses 64-bit ones. They cost a short
// text little, and so --large-index tries their code without billions of bases.
inline bool sorts_wide(std::uint64_t bases, const IndexShape& shape, std::uint64_t narrow_limit) {
  constexpr std::uint64_t kShortText = std::uint64_t{1} << 24;
  return bases >= narrow_limit || (shape.word_bytes == 8 && bases < kShortText);
}

GPUALIGN_HD std::uint64_t kmer_total(unsigned bases) {
  return std::uint64_t{1} << 2 * bases;
}

// The first 32 bases of a sealed text's suffix, as a number that sorts as they do.
GPUALIGN_HD std::uint64_t suffix_key(const std::uint64_t* text, std::uint64_t offset) {
  return fasta::reverse_bases(fasta::word_at(text, offset));
}

GPUALIGN_HD std::uint64_t kmer_at(const std::uint64_t* text, std::uint64_t offset, unsigned bases) {
  return suffix_key(text, offset) >> (64 - 2 * bases);
}

// The BWT's code in the row of the suffix at `offset`. The end marker is stored as A.
GPUALIGN_HD unsigned base_before(const std::uint64_t* text, std::uint64_t offset) {
  return offset == 0 ? 0 : fasta::base_at(text, offset - 1);
}

// A text of n bases has n + 1 rows.
struct Transform {
  Transform(std::uint64_t rows, const IndexShape& shape) {
    bwt.resize(fasta::words_for(rows) * sizeof(std::uint64_t));
    samples.resize(shape.samples_before(rows) * shape.word_bytes);
  }

  ByteBuffer bwt;                // packed like the text, with zeros after the last row
  ByteBuffer samples;            // the words of a .2 file
  std::uint64_t marker_row = 0;  // the row of the whole text
  // Non-empty suffixes by their first ftab_bases bases; short ones count as padded with T.
  std::vector<std::uint64_t> kmer_counts;
};

[[nodiscard]] Transform transform_on_cpu(const PackedText& text, const IndexShape& shape,
                                         unsigned threads);
// The most that one such call allocates.
[[nodiscard]] std::uint64_t cpu_transform_bytes(std::uint64_t bases, const IndexShape& shape);

struct SortObserver {
  std::function<void(double fraction)> on_progress = [](double) {};
  // Called when a shortage of GPU memory makes the pieces of work smaller.
  std::function<void()> on_short_memory = [] {};
};

class GpuSorter {
 public:
  virtual ~GpuSorter() = default;

  // Throws MemoryError, having freed what it held, if the card's memory is too small.
  [[nodiscard]] virtual Transform transform(const PackedText& text, const IndexShape& shape,
                                            const SortObserver& observer) = 0;
  [[nodiscard]] virtual DeviceStats stats() const = 0;
};

// Throws NoGpuError or MemoryError with the cause if there is no GPU to use.
[[nodiscard]] std::unique_ptr<GpuSorter> open_gpu_sorter(const DeviceOptions& options);

}  // namespace gpualign::build
