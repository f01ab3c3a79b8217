#include "cuda/sorting/gpu_key_sorter.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <mutex>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cuda/runtime/device.cuh"

namespace gpualign::cuda {
namespace {

using sorting::SortEntry;
using sorting::SortInput;
using Word = std::uint64_t;  // a key, or a record's host address
static_assert(sizeof(Word) == sizeof(const char*));

constexpr int kDigitBits = 8;  // a launch sorts by one digit
constexpr std::size_t kChannels = 8;
constexpr std::size_t kChannelBytes = 2 << 20;
// A cautious rate for one digit, as slower cards have not been measured.
constexpr double kEntriesPerMsAndMultiprocessor = 30'000;

// One thread's way to the card.
struct Channel {
  PinnedBuffer buffer{kChannelBytes};
  Stream stream;
};

class GpuKeySorter final : public sorting::KeySorter {
 public:
  GpuKeySorter(Device& device, std::size_t fewest_entries)
      : device_(device),
        fewest_entries_(std::max<std::size_t>(fewest_entries, 1)),
        most_entries_(std::min(device.kernel_ms() * kEntriesPerMsAndMultiprocessor *
                                   device.properties().multiProcessorCount,
                               1e9)) {}

  void sort(const SortInput& input, std::span<const char*> sorted, unsigned threads) override {
    if (input.size() < fewest_entries_ || input.size() > most_entries_ ||
        !sort_if_room(input, sorted, threads)) {
      cpu_->sort(input, sorted, threads);
    }
  }

 private:
  bool sort_if_room(const SortInput& input, std::span<const char*> sorted, unsigned threads) {
    const std::lock_guard turn(mutex_);
    device_.activate();
    const int count = static_cast<int>(input.size());
    cub::DoubleBuffer<Word> keys;
    cub::DoubleBuffer<Word> records;
    std::size_t scratch_bytes = 0;
    const auto sort_digit = [&](void* scratch, int shift, cudaStream_t stream) {
      check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, records, count, shift,
                                            shift + kDigitBits, stream),
            "sorting records");
    };
    sort_digit(nullptr, 0, nullptr);

    const std::size_t stride = (input.size() + 31) / 32 * 32;  // keeps each array aligned
    DeviceArray<Word> memory;
    try {
      memory = DeviceArray<Word>(device_, 4 * stride + scratch_bytes / sizeof(Word) + 1, "sorting");
    } catch (const MemoryError&) {
      return false;
    }
    keys = {memory.data(), memory.data() + stride};
    records = {memory.data() + 2 * stride, memory.data() + 3 * stride};

    for (Word varying = upload(input, keys.Current(), records.Current(), threads); varying != 0;) {
      const int shift = std::min(std::countr_zero(varying), 64 - kDigitBits);
      varying &= ~(((Word{1} << kDigitBits) - 1) << shift);
      device_.launch("sort_records", [&](cudaStream_t stream) {
        sort_digit(memory.data() + 4 * stride, shift, stream);
      });
    }
    download(records.Current(), sorted, threads);
    return true;
  }

  // Calls `transfer` with a channel and a range, for ranges of up to `step` that make up `count`.
  template <typename Transfer>
  void on_channels(std::size_t count, std::size_t step, unsigned threads, Transfer transfer) {
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min({kChannels, std::size_t{threads}, count / step + 1}), threads,
                 [&](std::size_t channel) {
                   for (std::size_t at = 0; (at = next.fetch_add(step)) < count;) {
                     transfer(channels_[channel], at, std::min(step, count - at));
                   }
                 });
  }

  // Gives the bits in which keys differ.
  Word upload(const SortInput& input, Word* keys, Word* records, unsigned threads) {
    constexpr std::size_t kStep = kChannelBytes / sizeof(SortEntry);
    Word first = 0;
    input.for_each(0, 1, [&](const SortEntry& entry) { first = entry.key; });
    std::atomic<Word> varying = 0;
    on_channels(
        input.size(), kStep, threads, [&](Channel& channel, std::size_t begin, std::size_t count) {
          Word* const staged = reinterpret_cast<Word*>(channel.buffer.data());
          Word* to = staged;
          Word differences = 0;
          input.for_each(begin, begin + count, [&](const SortEntry entry) {
            differences |= entry.key ^ first;
            to[kStep] = reinterpret_cast<Word>(entry.record);
            *to++ = entry.key;
          });
          varying |= differences;
          device_.copy(keys + begin, staged, count * sizeof(Word), channel.stream);
          device_.copy(records + begin, staged + kStep, count * sizeof(Word), channel.stream);
        });
    return varying;
  }

  void download(const Word* records, std::span<const char*> sorted, unsigned threads) {
    on_channels(sorted.size(), kChannelBytes / sizeof(Word), threads,
                [&](Channel& channel, std::size_t begin, std::size_t count) {
                  const std::size_t bytes = count * sizeof(Word);
                  device_.copy(channel.buffer.data(), records + begin, bytes, channel.stream);
                  std::memcpy(&sorted[begin], channel.buffer.data(), bytes);
                });
  }

  Device& device_;
  std::size_t fewest_entries_;
  std::size_t most_entries_;
  std::unique_ptr<KeySorter> cpu_ = sorting::make_cpu_key_sorter();
  std::mutex mutex_;
  std::array<Channel, kChannels> channels_;
};

}  // namespace

std::unique_ptr<sorting::KeySorter> make_gpu_key_sorter(Device& device,
                                                        std::size_t fewest_entries) {
  device.activate();
  return std::make_unique<GpuKeySorter>(device, fewest_entries);
}

}  // namespace gpualign::cuda
