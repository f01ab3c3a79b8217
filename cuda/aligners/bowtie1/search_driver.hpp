// The thread that launches the search kernel on one card, slice after slice, while there are jobs.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "cuda/aligners/bowtie1/job_table.hpp"
#include "cuda/aligners/bowtie1/memory_plan.hpp"
#include "cuda/aligners/bowtie1/search_memory.hpp"
#include "cuda/aligners/bowtie1/slice_length.hpp"

namespace gpualign::bowtie1 {

// Every member may be called from any thread.
class SearchDriver {
 public:
  SearchDriver(cuda::Device& device, const IndexView& index, const MemoryPlan& memory,
               const GpuTuning& tuning, u64 expected_reads);
  ~SearchDriver();
  SearchDriver(const SearchDriver&) = delete;
  SearchDriver& operator=(const SearchDriver&) = delete;

  // After a failure, this job and every other one fail alike.
  void enqueue(std::shared_ptr<DeviceJob> job);
  void add_stats(DeviceStats& stats) const;

 private:
  void drive() noexcept;
  bool admit_jobs();
  void switch_engine();
  void run_slice();

  cuda::Device& device_;
  GpuTuning tuning_;
  u64 search_bytes_;
  u64 expected_reads_;

  // The driving thread's own.
  SearchTask task_{};
  SearchKernel kernel_{};
  std::optional<SearchMemory> memory_;
  JobTable table_;
  SliceOutlook outlook_;

  mutable std::mutex mutex_;  // guards the rest
  std::condition_variable wanted_;
  std::deque<std::shared_ptr<DeviceJob>> waiting_;
  u64 reads_enqueued_ = 0;
  std::exception_ptr failure_;
  bool stopping_ = false;
  DeviceStats stats_;

  std::thread thread_;
};

}  // namespace gpualign::bowtie1
