// The data-parallel steps of the doubling sorter. Each is called once for every index of a range,
// in any order, and does a small, bounded amount of work.
#pragma once

#include <cstdint>

#include "gpualign/bits.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {

// Suffixes, by their text offsets, each with the key that it is sorted on.
template <typename Row>
struct KeyedSuffixes {
  std::uint64_t* keys;
  Row* offsets;

  [[nodiscard]] KeyedSuffixes from(std::uint64_t index) const {
    return {keys + index, offsets + index};
  }
};

namespace steps {

// The first index in [low, high) whose key is at least `key` (above it, if `past_equal`).
template <typename Key>
GPUALIGN_HD std::uint64_t bound(const Key* keys, std::uint64_t low, std::uint64_t high,
                                std::uint64_t key, bool past_equal) {
  while (low < high) {
    const std::uint64_t middle = (low + high) / 2;
    if (keys[middle] < key || (past_equal && keys[middle] == key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The first index whose key is at least `key`, which keys[index] is. Quick if that is close by.
GPUALIGN_HD std::uint64_t run_start(const std::uint64_t* keys, std::uint64_t index,
                                    std::uint64_t key) {
  std::uint64_t stride = 1;
  for (; stride <= index && keys[index - stride] >= key; stride *= 2) index -= stride;
  return bound(keys, stride <= index ? index - stride + 1 : 0, index, key, false);
}

struct Clear {
  std::uint64_t* values;

  GPUALIGN_HD void operator()(std::uint64_t index) const { values[index] = 0; }
};

struct CountKmers {
  const std::uint64_t* text;
  unsigned bases;
  std::uint64_t* counts;

  GPUALIGN_HD void operator()(std::uint64_t offset) const {
    std::uint64_t* count = counts + kmer_at(text, offset, bases);
#ifdef __CUDA_ARCH__
    atomicAdd(reinterpret_cast<unsigned long long*>(count), 1ULL);
#else
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
  }
};

// The suffixes whose keys lie in [first_key, last_key], among those from `first_word` on.
struct KeyFilter {
  const std::uint64_t* text;
  std::uint64_t text_size;
  std::uint64_t first_word;
  std::uint64_t first_key;
  std::uint64_t last_key;

  // A bit for each of them that starts in the index-th word.
  [[nodiscard]] GPUALIGN_HD std::uint32_t slots(std::uint64_t index) const {
    const std::uint64_t word = first_word + index;
    std::uint64_t key = fasta::reverse_bases(text[word]);
    std::uint64_t following = text[word + 1];
    std::uint32_t found = 0;
    for (unsigned slot = 0; slot < kWordBases; ++slot) {
      if (key - first_key <= last_key - first_key) found |= 1U << slot;
      key = key << 2 | (following & 3);
      following >>= 2;
    }
    const std::uint64_t remaining = text_size - word * kWordBases;
    return remaining < kWordBases ? found & ((1U << remaining) - 1) : found;
  }
};

struct CountMembers {
  KeyFilter filter;
  std::uint32_t* counts;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    counts[index] = popcount(filter.slots(index));
  }
};

// Called for each member. A call for each word would write up to 32, uncoalesced, and the last
// tiles of a launch would then overrun a limit of 1 ms.
template <typename Row>
struct GatherMembers {
  KeyFilter filter;
  const std::uint32_t* sums;  // inclusive, of CountMembers' counts
  std::uint64_t words;
  KeyedSuffixes<Row> members;

  GPUALIGN_HD void operator()(std::uint64_t member) const {
    const std::uint64_t word = bound(sums, 0, words, member, true);
    const std::uint32_t earlier = word == 0 ? 0 : sums[word - 1];
    std::uint32_t slots = filter.slots(word);
    for (std::uint32_t skipped = earlier; skipped < member; ++skipped) slots &= slots - 1;
    const std::uint64_t offset =
        (filter.first_word + word) * kWordBases + floor_log2(slots & -slots);
    members.keys[member] = suffix_key(filter.text, offset);
    members.offsets[member] = static_cast<Row>(offset);
  }
};

// Merges the sorted runs [0, middle) and [middle, end): each element finds its own place.
template <typename Row>
struct MergeRuns {
  KeyedSuffixes<Row> from;
  KeyedSuffixes<Row> to;
  std::uint64_t middle;
  std::uint64_t end;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    const std::uint64_t key = from.keys[index];
    const std::uint64_t other = index < middle ? bound(from.keys, middle, end, key, false)
                                               : bound(from.keys, 0, middle, key, true);
    to.keys[index + other - middle] = key;
    to.offsets[index + other - middle] = from.offsets[index];
  }
};

// A doubling key holds the suffix's rank within its batch above `tail_bits` bits that order what
// follows the `depth` bases on which it is tied.
template <typename Row>
struct MakeDoublingKeys {
  KeyedSuffixes<Row> tied;
  const Row* ranks;
  std::uint64_t text_size;
  std::uint64_t depth;
  std::uint64_t first_row;
  unsigned tail_bits;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    const std::uint64_t offset = tied.offsets[index];
    // A suffix that has ended sorts after all that go on, and after longer ones that have ended.
    const std::uint64_t tail =
        offset + depth < text_size ? ranks[offset + depth] : text_size + offset;
    tied.keys[index] = (ranks[offset] - first_row) << tail_bits | tail;
  }
};

// Gives each of the sorted suffixes the first row of those with its key, and flags the ties.
template <typename Row>
struct AssignRanks {
  KeyedSuffixes<Row> sorted;
  std::uint64_t count;
  std::uint64_t first_row;
  unsigned tail_bits;  // 0: the keys are bases, and the suffixes are the whole batch
  Row* ranks;
  std::uint32_t* is_tied;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    const std::uint64_t key = sorted.keys[index];
    const std::uint64_t head = run_start(sorted.keys, index, key);
    is_tied[index] = head < index || (index + 1 < count && sorted.keys[index + 1] == key);
    std::uint64_t rank = head;
    if (tail_bits > 0) {
      const std::uint64_t old_rank = key >> tail_bits;
      rank = old_rank + head - run_start(sorted.keys, head, old_rank << tail_bits);
      if (rank == old_rank) return;
    }
    ranks[sorted.offsets[index]] = static_cast<Row>(first_row + rank);
  }
};

template <typename Row>
struct KeepTied {
  const Row* offsets;
  const std::uint32_t* sums;  // inclusive, of AssignRanks' flags
  Row* kept;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    const std::uint32_t before = index == 0 ? 0 : sums[index - 1];
    if (sums[index] != before) kept[before] = offsets[index];
  }
};

// Fills in the BWT, a byte to a row, and the samples of the rows [first_row, first_row + rows).
template <typename Row>
struct ScatterRows {
  const std::uint64_t* text;
  std::uint64_t text_size;
  const Row* ranks;
  IndexShape shape;
  std::uint64_t first_row;
  std::uint64_t rows;
  std::uint8_t* codes;
  void* samples;

  GPUALIGN_HD void operator()(std::uint64_t offset) const {
    const std::uint64_t row = offset == text_size ? text_size : ranks[offset];
    if (row - first_row >= rows) return;
    codes[row - first_row] = static_cast<std::uint8_t>(base_before(text, offset));
    if (shape.is_sampled(row)) {
      shape.store_word(samples, shape.samples_before(row) - shape.samples_before(first_row),
                       offset);
    }
  }
};

struct PackCodes {
  const std::uint8_t* codes;
  std::uint64_t rows;
  std::uint64_t* words;

  GPUALIGN_HD void operator()(std::uint64_t index) const {
    std::uint64_t word = 0;
    for (unsigned slot = 0; slot < kWordBases && index * kWordBases + slot < rows; ++slot) {
      word |= std::uint64_t{codes[index * kWordBases + slot]} << 2 * slot;
    }
    words[index] = word;
  }
};

}  // namespace steps
}  // namespace gpualign::build
