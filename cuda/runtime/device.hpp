// Ownership of one GPU: its memory, its streams, and the only way to launch a kernel on it.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/byte_buffer.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign::cuda {

// Throws MemoryError or GpuError, saying that `action` failed.
void check(cudaError_t status, const char* action);

// The same for a call that starts `subject`. Nothing has run yet, so it throws NoGpuError.
void check_start(cudaError_t status, const std::string& subject);

// A kernel compiled for the same cards as every other, and the least of their capabilities.
[[nodiscard]] const void* empty_kernel();
[[nodiscard]] int least_capability();

// Makes a context on the card, checks that our code loads there, and gives the free bytes.
[[nodiscard]] std::uint64_t open_card(int ordinal);

// A stream whose waits put the thread to sleep: spinning would take a core from the workers.
class Stream {
 public:
  Stream();
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  [[nodiscard]] cudaError_t wait() const;

 private:
  cudaStream_t stream_ = nullptr;
  cudaEvent_t drained_ = nullptr;
};

// Copied to the device before a launch, and back after it.
struct SharedBlock {
  void* host = nullptr;
  void* device = nullptr;
  std::size_t bytes = 0;
};

// Every member may be called from any thread.
class Device {
 public:
  // Left to the driver, which allocates kernel code and thread stacks after we have measured.
  static constexpr std::uint64_t kDriverReserveBytes = std::uint64_t{192} << 20;

  // `sharers` Devices of this process split the card's free memory.
  Device(int ordinal, const DeviceOptions& options, unsigned sharers = 1);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Makes this the calling thread's device.
  void activate() const;

  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] double kernel_ms() const { return kernel_ms_; }

  // This one's share of the free memory at the start, or of the cap.
  [[nodiscard]] std::uint64_t allowed_bytes() const { return allowed_bytes_; }
  // What of that may still be allocated.
  [[nodiscard]] std::uint64_t available_bytes() const;
  // Throws MemoryError naming `purpose`.
  [[nodiscard]] void* allocate(std::size_t bytes, const char* purpose);
  void release(void* memory, std::size_t bytes) noexcept;

  // Calls `enqueue`, which starts a kernel or one CUB call on the given stream, and waits for it.
  // Launches are serial, so each is timed alone and a fault is known to be its own. Gives ms.
  double launch(const char* kernel, const std::function<void(cudaStream_t)>& enqueue,
                const SharedBlock& shared = {});
  // Whether a launch is under way or waits for its turn.
  [[nodiscard]] bool launching() const;

  // How many blocks of a kernel the card holds at once. This also loads the kernel's code, which
  // would otherwise be timed as part of its first launch.
  [[nodiscard]] unsigned resident_blocks(const void* kernel, unsigned block_threads);

  // Like cuda::check, for calls made beside the launches: if a kernel has faulted, it is blamed.
  void check(cudaError_t status, const char* action);
  void blame_faulted_kernel();

  // Copies and waits. Either side may be device or host memory.
  void copy(void* to, const void* from, std::size_t bytes, const Stream& stream);
  void copy(void* to, const void* from, std::size_t bytes);
  void zero(void* memory, std::size_t bytes);

  [[nodiscard]] DeviceStats stats() const;

 private:
  struct State;

  int ordinal_;
  double kernel_ms_;
  std::uint64_t allowed_bytes_ = 0;
  cudaDeviceProp properties_{};
  std::unique_ptr<State> state_;
};

// An array in device memory, not initialised.
template <typename T>
class DeviceArray {
 public:
  DeviceArray() = default;
  DeviceArray(Device& device, std::size_t size, const char* purpose)
      : device_(&device),
        data_(static_cast<T*>(device.allocate(size * sizeof(T), purpose))),
        size_(size) {}
  DeviceArray(DeviceArray&& other) noexcept { *this = std::move(other); }
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~DeviceArray() {
    if (data_ != nullptr) device_->release(data_, bytes());
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  Device* device_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

// Page-locked host memory, or ordinary memory where the system refuses to lock it.
class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t bytes);
  ~PinnedBuffer();
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  [[nodiscard]] char* data() { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

 private:
  ByteBuffer bytes_;
  bool pinned_ = false;
};

}  // namespace gpualign::cuda
