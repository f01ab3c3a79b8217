#include "io/plain_stream.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace gpualign::stream {
namespace {

// One thread copies about 4 GB/s out of the page cache, and nothing downstream takes four times it.
constexpr unsigned kMostReaders = 4;
constexpr std::size_t kSliceBytes = 256 << 10;
// A smaller file is read in about the time that threads take to start.
constexpr std::uint64_t kLeastSharedFileBytes = 8 << 20;

class SingleReader final : public Stream {
 public:
  explicit SingleReader(InputFile& file) : file_(file) {}

  std::size_t read_some(std::span<char> destination) override {
    return file_.read_some(destination);
  }

 private:
  InputFile& file_;
};

// The caller and its helpers take slices of each read as they come, so a helper that gets no core
// holds nothing up.
class SharedReader final : public Stream {
 public:
  SharedReader(InputFile& file, unsigned threads) : file_(file), helper_count_(threads - 1) {}

  ~SharedReader() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_posted_.notify_all();
  }

  std::size_t read_some(std::span<char> destination) override {
    const std::uint64_t start = file_.position();
    const std::size_t count =
        std::min<std::uint64_t>(destination.size(), file_.size() - std::min(start, file_.size()));
    if (count >= 2 * kSliceBytes && read_together(start, destination.first(count))) {
      file_.seek(start + count);
      return count;
    }
    return file_.read_some(destination);
  }

 private:
  // False after any fault: a plain read then finds where it lies and reports it.
  bool read_together(std::uint64_t offset, std::span<char> destination) {
    while (helpers_.size() < helper_count_) helpers_.emplace_back([this] { help(); });
    std::unique_lock lock(mutex_);
    if (failed_) return false;
    offset_ = offset;
    unclaimed_ = destination;
    work_posted_.notify_all();
    while (!unclaimed_.empty()) read_slice(lock);
    slice_done_.wait(lock, [&] { return slices_in_progress_ == 0; });
    return !failed_;
  }

  void help() {
    std::unique_lock lock(mutex_);
    for (;;) {
      work_posted_.wait(lock, [&] { return stopping_ || !unclaimed_.empty(); });
      if (stopping_) return;
      read_slice(lock);
      if (slices_in_progress_ == 0) slice_done_.notify_one();
    }
  }

  void read_slice(std::unique_lock<std::mutex>& lock) {
    const std::uint64_t offset = offset_;
    const std::span<char> slice = unclaimed_.first(std::min(kSliceBytes, unclaimed_.size()));
    offset_ += slice.size();
    unclaimed_ = unclaimed_.subspan(slice.size());
    ++slices_in_progress_;
    lock.unlock();
    try {
      file_.read_at(offset, slice);
      lock.lock();
    } catch (...) {
      lock.lock();
      failed_ = true;
    }
    --slices_in_progress_;
  }

  InputFile& file_;
  const unsigned helper_count_;
  std::mutex mutex_;
  std::condition_variable work_posted_;
  std::condition_variable slice_done_;
  std::span<char> unclaimed_;
  std::uint64_t offset_ = 0;  // of unclaimed_ in the file
  unsigned slices_in_progress_ = 0;
  bool failed_ = false;
  bool stopping_ = false;
  std::vector<std::jthread> helpers_;  // last, so that they are joined first
};

}  // namespace

std::unique_ptr<Stream> open_plain(InputFile& file, unsigned threads) {
  if (threads > 1 && file.size() >= kLeastSharedFileBytes) {
    return std::make_unique<SharedReader>(file, std::min(threads, kMostReaders));
  }
  return std::make_unique<SingleReader>(file);
}

}  // namespace gpualign::stream
