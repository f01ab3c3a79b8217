#include "cuda/runtime/staging.hpp"

#include <algorithm>
#include <cstring>

namespace gpualign::cuda {
namespace {

constexpr std::size_t kMostStages = 16;

}  // namespace

void Staging::upload(void* to, std::size_t bytes, const std::function<void(char*)>& fill) {
  if (bytes <= buffer_bytes_) {
    const Loan stage = borrow();
    fill(stage->buffer.data());
    return device_.copy(to, stage->buffer.data(), bytes, stage->stream);
  }
  ByteBuffer whole;
  whole.resize(bytes);
  fill(whole.data());
  for (std::size_t at = 0; at < bytes; at += buffer_bytes_) {
    const std::size_t piece = std::min(buffer_bytes_, bytes - at);
    upload(static_cast<char*>(to) + at, piece,
           [&](char* buffer) { std::memcpy(buffer, whole.data() + at, piece); });
  }
}

void Staging::download(char* to, const void* from, std::size_t bytes) {
  const Loan stage = borrow();
  for (std::size_t at = 0; at < bytes; at += buffer_bytes_) {
    const std::size_t piece = std::min(buffer_bytes_, bytes - at);
    device_.copy(stage->buffer.data(), static_cast<const char*>(from) + at, piece, stage->stream);
    std::memcpy(to + at, stage->buffer.data(), piece);
  }
}

Staging::Loan Staging::borrow() {
  std::unique_lock lock(mutex_);
  idle_.reserve(kMostStages);  // giving back must not throw
  returned_.wait(lock, [&] { return !idle_.empty() || made_ < kMostStages; });
  if (!idle_.empty()) {
    Loan loan(idle_.back().release(), {this});
    idle_.pop_back();
    return loan;
  }
  ++made_;
  lock.unlock();
  try {
    device_.activate();
    return Loan(new Stage(buffer_bytes_), {this});
  } catch (...) {
    lock.lock();
    --made_;
    returned_.notify_one();
    lock.unlock();
    device_.blame_faulted_kernel();
    throw;
  }
}

void Staging::GiveBack::operator()(Stage* stage) const {
  const std::lock_guard lock(owner->mutex_);
  owner->idle_.emplace_back(stage);
  owner->returned_.notify_one();
}

}  // namespace gpualign::cuda
