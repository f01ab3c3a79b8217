// The doubling sorter's Machine on a GPU. Every launch is a time slice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda/runtime/device.cuh"
#include "index/builder/sort_steps.hpp"

namespace gpualign::cuda {

constexpr unsigned kStepBlockThreads = 256;
constexpr unsigned kStepTileItems = 2 * kStepBlockThreads;

// Blocks take tiles of indexes from `cursor` until the work or the time is used up. A tile that is
// taken is finished, so the cursor is where the next launch starts.
template <typename Step>
__global__ void __launch_bounds__(kStepBlockThreads)
    run_step(Step step, std::uint64_t first, std::uint64_t end, unsigned long long* cursor,
             std::uint64_t budget_ns) {
  __shared__ std::uint64_t shared_tile;
  const Deadline deadline = Deadline::after(now_ns(), budget_ns);
  for (bool fresh = true;; fresh = false) {
    if (threadIdx.x == 0) {
      shared_tile =
          fresh || !deadline.passed(now_ns()) ? first + atomicAdd(cursor, kStepTileItems) : end;
    }
    __syncthreads();
    const std::uint64_t tile = shared_tile;
    __syncthreads();
    if (tile >= end) return;
    for (unsigned item = threadIdx.x; item < kStepTileItems; item += kStepBlockThreads) {
      if (tile + item < end) step(tile + item);
    }
  }
}

// A CUB call cannot be stopped, so its size is learned from the time that earlier calls took.
class SliceSize {
 public:
  static constexpr std::uint64_t kMost = std::uint64_t{1} << 27;

  explicit SliceSize(double kernel_ms) : target_ms_(kernel_ms * kShare) {}

  [[nodiscard]] std::uint64_t of(std::uint64_t count) const { return std::min(count, size_); }

  void learn(std::uint64_t count, double ms) {
    const auto fitting = static_cast<std::uint64_t>(count * std::min(target_ms_ / ms, kMostGrowth));
    // A small call that was quick says nothing against a larger size.
    size_ = std::clamp(ms > target_ms_ ? fitting : std::max(fitting, size_), kLeast, kMost);
  }

 private:
  static constexpr std::uint64_t kLeast = std::uint64_t{1} << 16;
  static constexpr double kShare = 0.4;  // of --kernel-ms; the rest covers slower keys
  static constexpr double kMostGrowth = 4;

  double target_ms_;
  std::uint64_t size_ = kLeast;
};

template <typename Row>
class GpuMachine {
 public:
  template <typename T>
  using Array = DeviceArray<T>;
  using Suffixes = build::KeyedSuffixes<Row>;

  // No sort or sum will have more than `most_items`.
  GpuMachine(Device& device, std::uint64_t most_items)
      : device_(device),
        sort_size_(device.kernel_ms()),
        sum_size_(device.kernel_ms()),
        cursor_(device, 1, "a cursor") {
    const int most = static_cast<int>(std::min(most_items, SliceSize::kMost));
    cub::DoubleBuffer<std::uint64_t> keys;
    cub::DoubleBuffer<Row> offsets;
    std::uint32_t* values = nullptr;
    std::size_t sort_bytes = 0;
    std::size_t sum_bytes = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, sort_bytes, keys, offsets, most),
          "sizing a sort");
    check(cub::DeviceScan::InclusiveSum(nullptr, sum_bytes, values, values, most), "sizing a sum");
    scratch_ = allocate<char>(std::max(sort_bytes, sum_bytes), "CUB's scratch");
  }

  template <typename T>
  [[nodiscard]] Array<T> allocate(std::uint64_t count, const char* purpose) {
    return Array<T>(device_, count, purpose);
  }
  [[nodiscard]] std::uint64_t available_bytes() const { return device_.available_bytes(); }
  void copy(void* to, const void* from, std::size_t bytes) { device_.copy(to, from, bytes); }

  template <typename Step>
  void for_each(const char* name, std::uint64_t count, const Step& step) {
    int blocks_per_processor = 0;
    device_.check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                      &blocks_per_processor, run_step<Step>, kStepBlockThreads, 0),
                  "sizing a grid");
    // All blocks must be resident: one that waited for another would start its own clock late.
    const auto blocks = static_cast<unsigned>(
        std::min<std::uint64_t>(blocks_per_processor * device_.properties().multiProcessorCount,
                                count / kStepTileItems + 1));
    const auto budget_ns = static_cast<std::uint64_t>(device_.kernel_ms() * kStepShare * 1e6);
    for (std::uint64_t done = 0; done < count;) {
      device_.launch(name, [&](cudaStream_t stream) {
        check(cudaMemsetAsync(cursor_.data(), 0, cursor_.bytes(), stream), name);
        run_step<<<blocks, kStepBlockThreads, 0, stream>>>(step, done, count, cursor_.data(),
                                                           budget_ns);
      });
      unsigned long long taken = 0;
      copy(&taken, cursor_.data(), sizeof taken);
      done += taken;
    }
  }

  std::uint64_t sort_some(Suffixes suffixes, Suffixes spare, std::uint64_t count) {
    cub::DoubleBuffer<std::uint64_t> keys(suffixes.keys, spare.keys);
    cub::DoubleBuffer<Row> offsets(suffixes.offsets, spare.offsets);
    count = run_cub("radix_sort", sort_size_, count, [&](auto bytes, int items, auto stream) {
      return cub::DeviceRadixSort::SortPairs(scratch_.data(), bytes, keys, offsets, items, 0, 64,
                                             stream);
    });
    if (keys.Current() != suffixes.keys) {
      copy(suffixes.keys, keys.Current(), count * sizeof(std::uint64_t));
      copy(suffixes.offsets, offsets.Current(), count * sizeof(Row));
    }
    return count;
  }

  std::uint64_t sum_some(std::uint32_t* values, std::uint64_t count) {
    return run_cub("prefix_sum", sum_size_, count, [&](auto bytes, int items, auto stream) {
      return cub::DeviceScan::InclusiveSum(scratch_.data(), bytes, values, values, items, stream);
    });
  }

 private:
  static constexpr double kStepShare = 0.5;  // of --kernel-ms; the rest lets the last tiles finish

  template <typename Call>
  std::uint64_t run_cub(const char* name, SliceSize& size, std::uint64_t count, Call call) {
    count = size.of(count);
    size.learn(count, device_.launch(name, [&](cudaStream_t stream) {
      check(call(scratch_.bytes(), static_cast<int>(count), stream), name);
    }));
    return count;
  }

  Device& device_;
  SliceSize sort_size_;
  SliceSize sum_size_;
  Array<unsigned long long> cursor_;
  Array<char> scratch_;
};

}  // namespace gpualign::cuda
