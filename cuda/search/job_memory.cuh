// Device memory for jobs. It is recycled, because freeing waits for the running kernel.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device.cuh"
#include "search/memory_plan.hpp"

namespace gpualign::cuda {

// Every member may be called from any thread. It must outlive what it gives.
class JobMemory {
 public:
  JobMemory(Device& device, const MemoryPlan& plan) : device_(device), plan_(plan) {
    idle_.reserve(plan.jobs);  // giving back must not throw
  }

  [[nodiscard]] std::shared_ptr<char> take(std::size_t bytes) {
    if (char* slot = bytes <= plan_.job_bytes ? take_slot() : nullptr) {
      return {slot, [this](char* used) {
                const std::lock_guard lock(mutex_);
                idle_.push_back(used);
              }};
    }
    const auto own = std::make_shared<DeviceArray<char>>(device_, bytes, kPurpose);
    return {own, own->data()};
  }

 private:
  static constexpr const char* kPurpose = "a batch of reads and its hits";

  // Slabs double, so that a short run takes little and a long one allocates rarely.
  char* take_slot() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty() && slots_ < plan_.jobs) {
      const std::uint64_t count = std::min(std::max<std::uint64_t>(slots_, 4), plan_.jobs - slots_);
      char* slab = slabs_.emplace_back(device_, count * plan_.job_bytes, kPurpose).data();
      for (std::uint64_t i = 0; i < count; ++i) idle_.push_back(slab + i * plan_.job_bytes);
      slots_ += count;
    }
    if (idle_.empty()) return nullptr;
    char* slot = idle_.back();
    idle_.pop_back();
    return slot;
  }

  Device& device_;
  MemoryPlan plan_;
  std::mutex mutex_;
  std::vector<DeviceArray<char>> slabs_;
  std::vector<char*> idle_;
  std::uint64_t slots_ = 0;
};

}  // namespace gpualign::cuda
