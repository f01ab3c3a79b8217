#include "cuda/aligners/bowtie1/job_table.hpp"

#include <algorithm>
#include <numeric>

namespace gpualign::bowtie1 {
namespace {

std::size_t block_bytes(u32 capacity) {
  return sizeof(SearchState) + capacity * (sizeof(JobEntry) + sizeof(QueueEntry));
}

}  // namespace

JobTable::JobTable(cuda::Device& device, u32 capacity)
    : device_(device),
      capacity_(capacity),
      host_(block_bytes(capacity)),
      block_(device, host_.size(), "the job table"),
      free_places_(capacity) {
  std::fill_n(host_.data(), host_.size(), 0);
  std::iota(free_places_.rbegin(), free_places_.rend(), 0);
  running_.reserve(capacity);
}

JobTable::Layout JobTable::layout(char* block) const {
  auto* state = reinterpret_cast<SearchState*>(block);
  auto* jobs = reinterpret_cast<JobEntry*>(state + 1);
  return {state, jobs, reinterpret_cast<QueueEntry*>(jobs + capacity_)};
}

u64 JobTable::queued_reads() const {
  u64 reads = 0;
  for (const Running& running : running_) reads += running.job->reads - running.next_read;
  return reads;
}

void JobTable::add(std::shared_ptr<DeviceJob> job) {
  const u32 place = free_places_.back();
  free_places_.pop_back();
  layout(host_.data()).jobs[place] = job->entry;
  running_.push_back({std::move(job), place, 0});
}

double JobTable::run(const SearchKernel& kernel, u32 blocks, SearchTask& task) {
  const Layout on_device = layout(block_.data());
  task.state = on_device.state;
  task.jobs = on_device.jobs;
  task.queue = on_device.queue;
  task.tickets = tickets_ = fill_queue();
  void* argument = &task;
  return device_.launch(kernel.name,
                        [&](cudaStream_t stream) {
                          cudaLaunchKernel(kernel.function, blocks, cuda::kBlockThreads, &argument,
                                           0, stream);
                        },
                        {host_.data(), block_.data(), host_.size()});
}

u32 JobTable::fill_queue() {
  const Layout host = layout(host_.data());
  *host.state = {};
  QueueEntry* entry = host.queue;
  u32 tickets = 0;
  for (Running& running : running_) {
    host.jobs[running.place].has_parked = 0;
    const u32 count =
        std::min(running.job->reads - running.next_read, cuda::kMostTickets - tickets);
    if (count == 0) continue;
    *entry++ = {tickets + count, running.next_read - tickets, running.place};
    tickets += count;
  }
  return tickets;
}

void JobTable::finish_jobs() {
  u32 tickets_taken = std::min(state().slice.next_ticket, tickets_);
  const JobEntry* entries = layout(host_.data()).jobs;
  for (Running& running : running_) {
    DeviceJob& job = *running.job;
    const u32 taken = std::min(job.reads - running.next_read, tickets_taken);
    tickets_taken -= taken;
    running.next_read = job.dropped ? job.reads : running.next_read + taken;
    const JobEntry& entry = entries[running.place];
    if (running.next_read < job.reads || entry.has_parked != 0) continue;
    // Whoever waits may submit again at once, and must find the memory free.
    std::promise<u32> stored_words = std::move(job.stored_words);
    running.job = nullptr;
    stored_words.set_value(entry.words_asked <= entry.word_capacity
                               ? static_cast<u32>(entry.words_asked)
                               : entry.words_stored);
    free_places_.push_back(running.place);
  }
  std::erase_if(running_, [](const Running& running) { return running.job == nullptr; });
}

void JobTable::fail_all(const std::exception_ptr& failure) {
  for (const Running& running : running_) running.job->stored_words.set_exception(failure);
  running_.clear();
}

}  // namespace gpualign::bowtie1
