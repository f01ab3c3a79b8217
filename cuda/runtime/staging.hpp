// Copies through a few small pinned buffers: pinning is slow, and so are copies without it.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cuda/runtime/device.hpp"

namespace gpualign::cuda {

// Every member may be called from any thread.
class Staging {
 public:
  Staging(Device& device, std::size_t buffer_bytes)
      : device_(device), buffer_bytes_(buffer_bytes) {}

  // `fill` writes all the bytes to the host memory that it is given.
  void upload(void* to, std::size_t bytes, const std::function<void(char*)>& fill);
  void download(char* to, const void* from, std::size_t bytes);

 private:
  struct Stage {
    explicit Stage(std::size_t bytes) : buffer(bytes) {}
    PinnedBuffer buffer;
    Stream stream;
  };
  struct GiveBack {
    Staging* owner;
    void operator()(Stage* stage) const;
  };
  using Loan = std::unique_ptr<Stage, GiveBack>;

  Loan borrow();

  Device& device_;
  std::size_t buffer_bytes_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Stage>> idle_;
  std::size_t made_ = 0;
};

}  // namespace gpualign::cuda
