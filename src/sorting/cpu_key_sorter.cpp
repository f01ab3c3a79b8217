// A sample sort into buckets that fit a core's cache, then a radix sort of each.
#include <array>
#include <bit>
#include <cassert>
#include <numeric>
#include <utility>

#include "base/system.hpp"
#include "sorting/key_sorter.hpp"
#include "sorting/raw_array.hpp"

namespace gpualign::sorting {
namespace {

constexpr std::size_t kBucketEntries = 1 << 14;
constexpr std::size_t kMostRanges = 2048;  // more would make scattering miss the cache
constexpr std::size_t kSamplesPerRange = 16;
constexpr unsigned kDigitBits = 11;

// Odd buckets hold a single key, a splitter. So a position with millions of reads needs no sort.
class Buckets {
 public:
  explicit Buckets(const SortInput& input)
      : ranges_(std::min(std::bit_ceil(divide_up(input.size(), kBucketEntries)), kMostRanges)) {
    std::vector<std::uint64_t> samples;
    const std::size_t count = ranges_ * kSamplesPerRange;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = i * input.size() / count;
      input.for_each(at, at + 1, [&](const SortEntry& entry) { samples.push_back(entry.key); });
    }
    std::sort(samples.begin(), samples.end());
    for (std::size_t i = 1; i < ranges_; ++i) splitters_.push_back(samples[i * kSamplesPerRange]);
    splitters_.push_back(~std::uint64_t{0});
  }

  [[nodiscard]] std::size_t count() const { return 2 * ranges_; }
  [[nodiscard]] static bool holds_one_key(std::size_t bucket) { return bucket % 2 == 1; }

  // Searches for several keys in step, as each search is a chain of dependent loads.
  static constexpr std::size_t kGroup = 8;
  void find(const std::array<std::uint64_t, kGroup>& keys, std::uint16_t* buckets,
            std::size_t used) const {
    std::array<std::size_t, kGroup> at{};
    for (std::size_t step = ranges_ / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kGroup; ++i) {
        at[i] += step & -std::size_t{splitters_[at[i] + step - 1] < keys[i]};
      }
    }
    for (std::size_t i = 0; i < used; ++i) buckets[i] = 2 * at[i] + (splitters_[at[i]] == keys[i]);
  }

 private:
  std::size_t ranges_;
  std::vector<std::uint64_t> splitters_;
};

void sort_bucket(std::span<SortEntry> entries, const char** sorted) {
  if (entries.empty()) return;
  const std::uint64_t least = std::ranges::min(entries, {}, &SortEntry::key).key;
  std::uint64_t varying = 0;
  for (const SortEntry& entry : entries) varying |= entry.key - least;

  RawArray<SortEntry> spare(entries.size());
  std::span<SortEntry> other = spare.span();
  constexpr std::uint64_t kDigitMask = (1 << kDigitBits) - 1;
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~(kDigitMask << shift);
    const auto digit = [&](const SortEntry& entry) {
      return (entry.key - least) >> shift & kDigitMask;
    };
    std::array<std::size_t, kDigitMask + 1> next{};
    for (const SortEntry& entry : entries) ++next[digit(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const SortEntry& entry : entries) other[next[digit(entry)]++] = entry;
    std::swap(entries, other);
  }
  for (const SortEntry& entry : entries) *sorted++ = entry.record;
}

class CpuKeySorter final : public KeySorter {
 public:
  void sort(const SortInput& input, std::span<const char*> sorted, unsigned threads) override {
    const std::size_t size = input.size();
    assert(sorted.size() == size);
    if (size == 0) return;
    if (size <= kBucketEntries) threads = 1;
    const Buckets buckets(input);
    const std::size_t slices = std::min<std::size_t>(divide_up(size, kBucketEntries), 4 * threads);
    const auto start_of = [&](std::size_t slice) { return slice * size / slices; };

    RawArray<std::uint16_t> bucket_of(size);
    std::vector<std::vector<std::size_t>> next(slices);  // counts at first, then positions
    parallel_for(slices, threads, [&](std::size_t slice) {
      std::array<std::uint64_t, Buckets::kGroup> keys{};
      std::size_t used = 0;
      std::uint16_t* out = &bucket_of[start_of(slice)];
      input.for_each(start_of(slice), start_of(slice + 1), [&](const SortEntry& entry) {
        keys[used++] = entry.key;
        if (used < keys.size()) return;
        buckets.find(keys, out, used);
        out += std::exchange(used, 0);
      });
      buckets.find(keys, out, used);
      next[slice].resize(buckets.count());
      for (std::size_t i = start_of(slice), end = start_of(slice + 1); i < end; ++i) {
        ++next[slice][bucket_of[i]];
      }
    });

    std::vector<std::size_t> bounds{0};
    for (std::size_t bucket = 0, total = 0; bucket < buckets.count(); ++bucket) {
      for (auto& counts : next) total += std::exchange(counts[bucket], total);
      bounds.push_back(total);
    }

    RawArray<SortEntry> scattered(size);
    parallel_for(slices, threads, [&](std::size_t slice) {
      const std::uint16_t* bucket = &bucket_of[start_of(slice)];
      std::size_t* positions = next[slice].data();
      SortEntry* entries = scattered.data();
      input.for_each(start_of(slice), start_of(slice + 1), [&](const SortEntry& entry) {
        const std::size_t at = positions[*bucket]++;
        if (Buckets::holds_one_key(*bucket++)) {
          sorted[at] = entry.record;
        } else {
          entries[at] = entry;
          __builtin_prefetch(entries + at + 4, 1);  // within ByteBuffer's slack
        }
      });
    });

    parallel_for(buckets.count() / 2, threads, [&](std::size_t range) {
      const std::size_t begin = bounds[2 * range];
      sort_bucket(scattered.span().subspan(begin, bounds[2 * range + 1] - begin),
                  sorted.data() + begin);
    });
  }
};

}  // namespace

std::unique_ptr<KeySorter> make_cpu_key_sorter() {
  return std::make_unique<CpuKeySorter>();
}

}  // namespace gpualign::sorting
