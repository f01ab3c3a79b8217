// Suffix sorting for a GPU, on any Machine (see batch_workspace.hpp).
//
// Suffixes are split by their first bases into batches, and each batch is radix-sorted on 32 bases.
// Then prefix doubling breaks the ties, so a repeat of length L costs log L rounds. No suffix array
// is kept, only its inverse: a suffix's rank is the first row of the suffixes that it is tied with.
// Batches may see each other's new ranks within a round, since those only refine the old order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/system.hpp"
#include "index/builder/batch_workspace.hpp"
#include "index/builder/sort_steps.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {

// Row must hold the text's size.
template <typename Machine, typename Row>
class DoublingSorter {
 public:
  DoublingSorter(Machine& machine, const PackedText& text, const SortObserver& observer)
      : machine_(machine),
        observer_(observer),
        size_(text.size()),
        tail_bits_(std::bit_width(2 * size_)) {
    require_memory(text.word_count() * sizeof(std::uint64_t) + size_ * sizeof(Row) +
                   smallest_batch() * Workspace::kBytesPerSuffix);
    text_ = allocate<std::uint64_t>(text.word_count(), "the text");
    machine_.copy(text_.data(), text.words(), text.word_count() * sizeof(std::uint64_t));
  }

  [[nodiscard]] Transform run(const IndexShape& shape) {
    Transform result(size_ + 1, shape);
    result.kmer_counts = count_kmers(shape.ftab_bases);
    // Far fewer buckets than suffixes.
    const unsigned bases =
        std::clamp<unsigned>(std::bit_width(size_ / 16) / 2, 1, kMostBucketBases);
    rank_suffixes(bases == shape.ftab_bases ? result.kmer_counts : count_kmers(bases), bases);
    derive_rows(shape, result);
    return result;
  }

 private:
  using Workspace = BatchWorkspace<Machine, Row>;
  template <typename T>
  using Array = typename Machine::template Array<T>;

  static constexpr unsigned kMostBucketBases = 10;
  // Every batch and every window of rows costs a pass over the text, so their number is bounded.
  static constexpr std::uint64_t kMostPasses = 512;
  // With more than these, the passes saved are no longer worth the memory.
  static constexpr std::uint64_t kAmpleBatch = std::uint64_t{1} << 27;
  static constexpr std::uint64_t kAmpleWindow = std::uint64_t{1} << 30;

  // The suffixes in a range of keys. They fill a range of rows.
  struct Batch {
    std::uint64_t first_key = 0;
    std::uint64_t last_key = ~std::uint64_t{0};
    std::uint64_t first_row = 0;
    std::uint64_t open = 0;  // suffixes whose rows are not settled; at first, all
    // Their offsets wait in the machine's memory, or in the host's where that is short.
    Array<Row> tied_in_machine{};
    std::vector<Row> tied_in_host{};

    [[nodiscard]] Row* tied() {
      return tied_in_host.empty() ? tied_in_machine.data() : tied_in_host.data();
    }
  };

  template <typename T>
  [[nodiscard]] Array<T> allocate(std::uint64_t count, const char* purpose) {
    return machine_.template allocate<T>(count, purpose);
  }

  void require_memory(std::uint64_t bytes) const {
    if (bytes <= machine_.available_bytes()) return;
    throw MemoryError("sorting needs " + format_bytes(bytes - machine_.available_bytes()) +
                      " more GPU memory");
  }

  [[nodiscard]] std::uint64_t smallest_batch() const { return size_ / kMostPasses + 1; }

  [[nodiscard]] std::vector<std::uint64_t> count_kmers(unsigned bases) {
    auto counts = allocate<std::uint64_t>(kmer_total(bases), "k-mer counts");
    machine_.for_each("clear_counts", counts.size(), steps::Clear{counts.data()});
    machine_.for_each("count_kmers", size_, steps::CountKmers{text_.data(), bases, counts.data()});
    std::vector<std::uint64_t> result(counts.size());
    machine_.copy(result.data(), counts.data(), counts.size() * sizeof(std::uint64_t));
    return result;
  }

  [[nodiscard]] std::uint64_t choose_capacity(std::uint64_t largest_bucket) const {
    // Counts are 32 bits wide, and a rank within a batch shares a key with the tail.
    const std::uint64_t most = std::uint64_t{1} << std::min(31U, 64 - tail_bits_);
    if (largest_bucket > most) {
      throw MemoryError(std::to_string(largest_bucket) +
                        " suffixes start alike, too many for the GPU to sort at once");
    }
    const std::uint64_t ample = std::min({size_, kAmpleBatch, most});
    // Half of the memory is left for the ties.
    const std::uint64_t affordable = machine_.available_bytes() / 2 / Workspace::kBytesPerSuffix;
    const std::uint64_t capacity =
        std::max({std::min(ample, affordable), smallest_batch(), largest_bucket});
    require_memory(capacity * Workspace::kBytesPerSuffix);
    if (capacity < ample) observer_.on_short_memory();
    return capacity;
  }

  [[nodiscard]] static std::vector<Batch> plan_batches(const std::vector<std::uint64_t>& buckets,
                                                       unsigned bases, std::uint64_t capacity) {
    std::vector<Batch> batches(1);
    for (std::uint64_t kmer = 0; kmer < buckets.size(); ++kmer) {
      if (Batch& last = batches.back(); last.open + buckets[kmer] > capacity) {
        const std::uint64_t first_key = kmer << (64 - 2 * bases);
        last.last_key = first_key - 1;
        batches.push_back({.first_key = first_key, .first_row = last.first_row + last.open});
      }
      batches.back().open += buckets[kmer];
    }
    return batches;
  }

  void rank_suffixes(const std::vector<std::uint64_t>& buckets, unsigned bases) {
    ranks_ = allocate<Row>(size_, "the suffixes' ranks");
    Workspace space(machine_, choose_capacity(*std::max_element(buckets.begin(), buckets.end())));
    std::vector<Batch> batches = plan_batches(buckets, bases, space.capacity());
    for (Batch& batch : batches) {
      gather(batch, space);
      refine(batch, space, 0);
    }
    for (std::uint64_t depth = kWordBases; settled_ < size_; depth *= 2) {
      for (Batch& batch : batches) {
        if (batch.open == 0) continue;
        machine_.copy(space.suffixes().offsets, batch.tied(), batch.open * sizeof(Row));
        machine_.for_each("make_doubling_keys", batch.open,
                          steps::MakeDoublingKeys<Row>{space.suffixes(), ranks_.data(), size_,
                                                       depth, batch.first_row, tail_bits_});
        refine(batch, space, tail_bits_);
      }
    }
  }

  void gather(const Batch& batch, Workspace& space) {
    const std::uint64_t text_words = fasta::words_for(size_);
    std::uint64_t gathered = 0;
    for (std::uint64_t first = 0; first < text_words; first += space.capacity()) {
      const std::uint64_t words = std::min(space.capacity(), text_words - first);
      const steps::KeyFilter filter{text_.data(), size_, first, batch.first_key, batch.last_key};
      machine_.for_each("count_members", words, steps::CountMembers{filter, space.counts()});
      const std::uint32_t members = space.sum_counts(words);
      machine_.for_each("gather_members", members,
                        steps::GatherMembers<Row>{filter, space.counts(), words,
                                                  space.suffixes().from(gathered)});
      gathered += members;
    }
  }

  // Sorts the batch's open suffixes, which are in `space`, ranks them, and keeps those still tied.
  void refine(Batch& batch, Workspace& space, unsigned tail_bits) {
    const std::uint64_t count = batch.open;
    space.sort(count);
    machine_.for_each("assign_ranks", count,
                      steps::AssignRanks<Row>{space.suffixes(), count, batch.first_row, tail_bits,
                                              ranks_.data(), space.counts()});
    batch.open = space.sum_counts(count);
    settled_ += count - batch.open;
    observer_.on_progress(static_cast<double>(settled_) / static_cast<double>(size_));
    if (batch.open == 0) return;
    if (tail_bits == 0) make_room_for_ties(batch);
    machine_.for_each(
        "keep_tied", count,
        steps::KeepTied<Row>{space.suffixes().offsets, space.counts(), space.spare().offsets});
    machine_.copy(batch.tied(), space.spare().offsets, batch.open * sizeof(Row));
  }

  void make_room_for_ties(Batch& batch) {
    try {
      batch.tied_in_machine = allocate<Row>(batch.open, "tied suffixes");
    } catch (const MemoryError&) {
      observer_.on_short_memory();
      batch.tied_in_host.resize(batch.open);
    }
  }

  // Inverts the ranks, a window of rows at a time.
  void derive_rows(const IndexShape& shape, Transform& result) {
    const auto bytes_for = [&](std::uint64_t rows) {
      return rows + rows / 4 + shape.samples_before(rows) * shape.word_bytes;
    };
    std::uint64_t window = std::clamp<std::uint64_t>(std::bit_ceil(size_ + 1), 32, kAmpleWindow);
    while (window > kWordBases && bytes_for(window) > machine_.available_bytes()) window /= 2;
    auto codes = allocate<std::uint8_t>(window, "the BWT");
    auto words = allocate<std::uint64_t>(window / kWordBases, "the packed BWT");
    auto samples = allocate<char>(shape.samples_before(window) * shape.word_bytes, "the samples");
    for (std::uint64_t first = 0; first <= size_; first += window) {
      const std::uint64_t rows = std::min(window, size_ + 1 - first);
      machine_.for_each("scatter_rows", size_ + 1,
                        steps::ScatterRows<Row>{text_.data(), size_, ranks_.data(), shape, first,
                                                rows, codes.data(), samples.data()});
      machine_.for_each("pack_codes", fasta::words_for(rows),
                        steps::PackCodes{codes.data(), rows, words.data()});
      machine_.copy(result.bwt.data() + first / 4, words.data(),
                    fasta::words_for(rows) * sizeof(std::uint64_t));
      const std::uint64_t first_sample = shape.samples_before(first);
      machine_.copy(result.samples.data() + first_sample * shape.word_bytes, samples.data(),
                    (shape.samples_before(first + rows) - first_sample) * shape.word_bytes);
    }
    Row marker_row = 0;
    machine_.copy(&marker_row, ranks_.data(), sizeof marker_row);
    result.marker_row = marker_row;
  }

  Machine& machine_;
  const SortObserver& observer_;
  std::uint64_t size_;
  unsigned tail_bits_;
  std::uint64_t settled_ = 0;
  Array<std::uint64_t> text_;
  Array<Row> ranks_;  // by text offset
};

}  // namespace gpualign::build
