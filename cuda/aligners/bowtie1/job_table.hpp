// The jobs that the search kernel is working on, and the block that tells it of them.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <vector>

#include "cuda/aligners/bowtie1/search_task.hpp"

namespace gpualign::bowtie1 {

// Reads in device memory, with room for their results.
struct DeviceJob {
  SearchPlan plan{};
  u32 reads = 0;
  std::shared_ptr<char> memory;
  JobEntry entry{};
  std::promise<u32> stored_words;  // kept when the job is finished
  std::atomic<bool> dropped = false;
};

class JobTable {
 public:
  JobTable(cuda::Device& device, u32 capacity);

  [[nodiscard]] bool empty() const { return running_.empty(); }
  [[nodiscard]] bool full() const { return free_places_.empty(); }
  // Those that no thread has taken yet.
  [[nodiscard]] u64 queued_reads() const;

  void add(std::shared_ptr<DeviceJob> job);

  // Runs one slice of `task`, whose queue it fills in. Gives the launch's milliseconds.
  double run(const SearchKernel& kernel, u32 blocks, SearchTask& task);
  [[nodiscard]] const SearchState& state() { return *layout(host_.data()).state; }
  // After each slice: finishes the jobs that are done.
  void finish_jobs();

  void fail_all(const std::exception_ptr& failure);

 private:
  struct Running {
    std::shared_ptr<DeviceJob> job;
    u32 place;
    u32 next_read;
  };
  struct Layout {
    SearchState* state;
    JobEntry* jobs;
    QueueEntry* queue;
  };

  [[nodiscard]] Layout layout(char* block) const;
  u32 fill_queue();

  cuda::Device& device_;
  u32 capacity_;
  cuda::PinnedBuffer host_;
  cuda::DeviceArray<char> block_;
  std::vector<Running> running_;  // oldest first
  std::vector<u32> free_places_;
  u32 tickets_ = 0;
};

}  // namespace gpualign::bowtie1
