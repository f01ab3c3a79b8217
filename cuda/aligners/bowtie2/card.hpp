// One card's part of the search: its memory, and the thread that launches the kernel.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "aligners/bowtie2/backend.hpp"
#include "cuda/aligners/bowtie2/search_kernel.hpp"
#include "cuda/index/device_index.hpp"

namespace gpualign::bowtie2 {

// Every member may be called from any thread.
class Card {
 public:
  using Buffer = std::shared_ptr<cuda::DeviceArray<u32>>;

  // Takes about a `divisor`-th of the memory that it would like.
  Card(cuda::Device& device, const BackendSetup& setup, const GpuTuning& tuning, u64 divisor);
  ~Card();

  [[nodiscard]] std::size_t job_limit() const { return plan_.jobs; }
  [[nodiscard]] std::size_t buffers_in_use() const;
  [[nodiscard]] cuda::Staging& staging() { return staging_; }

  // Memory for a job, which returns to the card with its last owner. Throws MemoryError.
  [[nodiscard]] Buffer take_buffer(std::size_t least_words);

  // Searches the entry's reads, which lie in `buffer`.
  [[nodiscard]] std::future<void> search(const JobEntry& entry, Buffer buffer);

  [[nodiscard]] DeviceStats stats() const;

 private:
  struct Plan {
    cuda::DerivedTables tables;
    KernelMemory kernel;  // without its addresses
    u32 blocks;
    u32 block_warps;
    u32 jobs;
  };

  struct Request {
    JobEntry entry;
    Buffer buffer;
    std::promise<void> done;
  };

  static Plan make_plan(cuda::Device& device, const BackendSetup& setup, const GpuTuning& tuning,
                        u64 divisor);
  template <typename T>
  T* allocate(u64 count, const char* purpose, bool zeroed = false);
  void drive() noexcept;
  bool admit_requests();
  void run_slice();

  cuda::Device& device_;
  std::size_t job_words_;
  Plan plan_;
  cuda::DeviceIndex index_;
  cuda::Staging staging_;
  std::vector<cuda::DeviceArray<char>> allocations_;
  SearchTask task_{};

  mutable std::mutex buffers_mutex_;
  std::vector<cuda::DeviceArray<u32>> spare_buffers_;
  std::size_t buffers_in_use_ = 0;

  // The launching thread's.
  JobQueue queue_{};
  std::array<std::unique_ptr<Request>, JobQueue::kEntries> running_;
  u32 running_count_ = 0;

  mutable std::mutex mutex_;  // guards the rest
  std::condition_variable wanted_;
  std::deque<std::unique_ptr<Request>> waiting_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  double kernel_seconds_ = 0;
  std::thread thread_;
};

}  // namespace gpualign::bowtie2
