#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/aligner.hpp"
#include "pipeline/ordered_writer.hpp"

namespace gpualign {

struct Batch {
  std::uint64_t number = 0;
  ReadBatch reads;
  std::size_t reads_cut = 0;      // before any were trimmed away
  std::unique_ptr<AlignJob> job;  // null if no read is left
  bool submitted = false;
};

// The batches between the reader and the formatters. Every stage takes them in input order, so
// the oldest always has a thread and its share of the limits, and no stage can block another
// for good. Every wait throws Abandoned once the run has failed.
class BatchQueue {
 public:
  explicit BatchQueue(std::size_t capacity) : capacity_(capacity) {}

  // For the reader: a batch to fill, and then to `push` or drop.
  [[nodiscard]] std::unique_ptr<Batch> blank() {
    std::unique_lock lock(mutex_);
    await(lock, retired_, [&] { return pushed_ < retired_count_ + capacity_; });
    std::unique_ptr<Batch> batch = spares_.empty() ? std::make_unique<Batch>() : take_spare();
    batch->number = pushed_;
    return batch;
  }

  void push(std::unique_ptr<Batch> batch) {
    const std::lock_guard lock(mutex_);
    batches_.push_back(std::move(batch));
    ++pushed_;
    cut_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    cut_.notify_all();
    submitted_.notify_all();
  }

  // Null at the end. The batch stays in the queue.
  [[nodiscard]] Batch* next_to_submit() {
    std::unique_lock lock(mutex_);
    await(lock, cut_, [&] { return submitting_ < pushed_ || closed_; });
    return submitting_ < pushed_ ? batches_[submitting_++ - formatting_].get() : nullptr;
  }

  // Until `batch` is among the oldest `jobs` that are not retired.
  void wait_for_room(const Batch& batch, std::size_t jobs) {
    std::unique_lock lock(mutex_);
    await(lock, retired_, [&] { return batch.number < retired_count_ + jobs; });
  }

  void mark_submitted(Batch& batch) {
    const std::lock_guard lock(mutex_);
    batch.submitted = true;
    if (batch.number == formatting_) submitted_.notify_one();
  }

  // Null at the end. Hand the batch back through `retire`.
  [[nodiscard]] std::unique_ptr<Batch> next_to_format() {
    std::unique_lock lock(mutex_);
    await(lock, submitted_, [&] { return front_is_submitted() || (closed_ && batches_.empty()); });
    if (batches_.empty()) return nullptr;
    std::unique_ptr<Batch> batch = std::move(batches_.front());
    batches_.pop_front();
    ++formatting_;
    if (front_is_submitted()) submitted_.notify_one();
    if (closed_ && batches_.empty()) submitted_.notify_all();
    return batch;
  }

  void retire(std::unique_ptr<Batch> batch) {
    batch->submitted = false;
    const std::lock_guard lock(mutex_);
    ++retired_count_;
    // With the input at its end, freeing now overlaps the writing that remains.
    if (!closed_) spares_.push_back(std::move(batch));
    retired_.notify_all();
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    for (std::condition_variable* event : {&cut_, &submitted_, &retired_}) event->notify_all();
  }

 private:
  template <typename Ready>
  void await(std::unique_lock<std::mutex>& lock, std::condition_variable& event, Ready ready) {
    event.wait(lock, [&] { return abandoned_ || ready(); });
    if (abandoned_) throw Abandoned();
  }

  [[nodiscard]] bool front_is_submitted() const {
    return !batches_.empty() && batches_.front()->submitted;
  }

  std::unique_ptr<Batch> take_spare() {
    std::unique_ptr<Batch> batch = std::move(spares_.back());
    spares_.pop_back();
    return batch;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable cut_;
  std::condition_variable submitted_;
  std::condition_variable retired_;
  std::deque<std::unique_ptr<Batch>> batches_;  // numbers formatting_ to pushed_ - 1
  std::vector<std::unique_ptr<Batch>> spares_;
  std::uint64_t pushed_ = 0;
  std::uint64_t submitting_ = 0;
  std::uint64_t formatting_ = 0;
  std::uint64_t retired_count_ = 0;
  bool closed_ = false;
  bool abandoned_ = false;
};

}  // namespace gpualign
