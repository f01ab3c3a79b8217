// Device memory for jobs. It is recycled, because freeing waits for the running kernel.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "cuda/aligners/bowtie1/memory_plan.hpp"
#include "cuda/runtime/device.hpp"

namespace gpualign::bowtie1 {

// Every member may be called from any thread. It must outlive what it gives.
class JobMemory {
 public:
  JobMemory(cuda::Device& device, const MemoryPlan& plan)
      : device_(device),
        slot_bytes_(plan.job_bytes),
        slots_(device, plan.jobs * slot_bytes_, kPurpose) {
    for (std::uint64_t i = 0; i < plan.jobs; ++i) idle_.push_back(slots_.data() + i * slot_bytes_);
  }

  [[nodiscard]] std::shared_ptr<char> take(std::size_t bytes) {
    if (char* slot = bytes <= slot_bytes_ ? take_slot() : nullptr) {
      return {slot, [this](char* used) {
                const std::lock_guard lock(mutex_);
                idle_.push_back(used);  // within its capacity, so it cannot throw
              }};
    }
    const auto own = std::make_shared<cuda::DeviceArray<char>>(device_, bytes, kPurpose);
    return {own, own->data()};
  }

 private:
  static constexpr const char* kPurpose = "batches of reads and their hits";

  char* take_slot() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    char* slot = idle_.back();
    idle_.pop_back();
    return slot;
  }

  cuda::Device& device_;
  std::size_t slot_bytes_;
  cuda::DeviceArray<char> slots_;
  std::mutex mutex_;
  std::vector<char*> idle_;
};

}  // namespace gpualign::bowtie1
