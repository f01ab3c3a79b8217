#include "cuda/aligners/bowtie1/search_driver.hpp"

#include <algorithm>

namespace gpualign::bowtie1 {
namespace {

// The number of reads is a guess, so even a run that looks tiny gets a fair grid.
constexpr u64 kLeastThreadsWanted = 4096;

}  // namespace

SearchDriver::SearchDriver(cuda::Device& device, const IndexView& index, const MemoryPlan& memory,
                           const GpuTuning& tuning, u64 expected_reads)
    : device_(device),
      tuning_(tuning),
      search_bytes_(memory.search_bytes),
      expected_reads_(expected_reads),
      table_(device, static_cast<u32>(memory.jobs)) {
  task_.context.index = index;
  thread_ = std::thread([this] { drive(); });
}

SearchDriver::~SearchDriver() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_one();
  thread_.join();
}

void SearchDriver::enqueue(std::shared_ptr<DeviceJob> job) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  reads_enqueued_ += job->reads;
  waiting_.push_back(std::move(job));
  wanted_.notify_one();
}

void SearchDriver::add_stats(DeviceStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.search_kernel_seconds += stats_.search_kernel_seconds;
  stats.search_steps += stats_.search_steps;
  stats.reads_rerun += stats_.reads_rerun;
}

void SearchDriver::drive() noexcept {
  try {
    device_.activate();
    while (admit_jobs()) {
      if (!memory_) switch_engine();
      run_slice();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    table_.fail_all(failure_);
    for (const auto& job : waiting_) job->stored_words.set_exception(failure_);
    waiting_.clear();
  }
}

// Waits for work; false when it is time to stop. One plan runs at a time. Once the oldest
// waiting job needs another, the table is left to drain.
bool SearchDriver::admit_jobs() {
  std::unique_lock lock(mutex_);
  wanted_.wait(lock, [&] {
    return stopping_ || !table_.empty() ||
           (!waiting_.empty() && reads_enqueued_ >= tuning_.hold_until_reads);
  });
  if (stopping_) return false;
  if (waiting_.empty()) return true;
  SearchPlan& plan = task_.context.plan;
  if (waiting_.front()->plan != plan) {
    if (!table_.empty()) return true;
    memory_.reset();
    plan = waiting_.front()->plan;
  }
  for (std::shared_ptr<DeviceJob>& job : waiting_) {
    if (!table_.full() && job->plan == plan) table_.add(std::move(job));
  }
  std::erase(waiting_, nullptr);
  return true;
}

void SearchDriver::switch_engine() {
  kernel_ = search_kernel_for(task_.context);
  const u32 arena_bytes =
      tuning_.arena_bytes != 0 ? tuning_.arena_bytes : usual_arena_bytes(task_.context.plan);
  with_less_memory_if_need_be([&](u64 divisor) {
    memory_.emplace(device_, kernel_, arena_bytes, search_bytes_ / divisor,
                    std::max(kLeastThreadsWanted, 4 * expected_reads_));
  });
  outlook_.arenas_wanted = true;
}

void SearchDriver::run_slice() {
  outlook_.card_wanted = device_.launching();
  outlook_.queued_reads = table_.queued_reads();
  task_.slice = memory_->parking().setup(
      cuda::slice_nanoseconds(device_, slice_microseconds(tuning_.slice_microseconds, outlook_)),
      tuning_.decide_threshold != 0 ? tuning_.decide_threshold : kernel_.decide_threshold);
  memory_->describe(task_);
  const double ms = table_.run(kernel_, memory_->parking().blocks(), task_);
  const SearchState& state = table_.state();
  outlook_.reads_per_ms = state.slice.next_ticket / ms;
  outlook_.arenas_wanted = memory_->supply(state);
  {
    const std::lock_guard lock(mutex_);
    stats_.search_kernel_seconds += ms / 1e3;
    stats_.search_steps += state.slice.steps;
    stats_.reads_rerun += state.reruns;
  }
  table_.finish_jobs();
}

}  // namespace gpualign::bowtie1
