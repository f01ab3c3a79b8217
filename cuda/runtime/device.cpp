#include "cuda/runtime/device.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <string>

#include "base/error.hpp"
#include "base/system.hpp"

namespace gpualign::cuda {

// A mutex that serves its callers in order, so that back-to-back launches starve nobody.
class FairMutex {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    const std::uint64_t ticket = next_ticket_++;
    served_.wait(guard, [&] { return serving_ == ticket; });
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    ++serving_;
    served_.notify_all();
  }
  [[nodiscard]] bool taken() {
    const std::lock_guard guard(mutex_);
    return serving_ != next_ticket_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable served_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;
};

class TimingEvent {
 public:
  TimingEvent() {
    check(cudaEventCreateWithFlags(&event_, cudaEventBlockingSync), "creating an event");
  }
  ~TimingEvent() { cudaEventDestroy(event_); }
  TimingEvent(const TimingEvent&) = delete;
  TimingEvent& operator=(const TimingEvent&) = delete;
  [[nodiscard]] cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

namespace {

std::string advice_for(cudaError_t status) {
  if (status == cudaErrorDevicesUnavailable) {
    return "; another process may hold it in exclusive mode";
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    return "; build with its compute capability in CMAKE_CUDA_ARCHITECTURES";
  }
  if (status == cudaErrorUnsupportedPtxVersion) return "; update the NVIDIA driver";
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    return "; CUDA reserves much address space, and ulimit -v allows " +
           format_bytes(limit.rlim_cur);
  }
  return "";
}

}  // namespace

void check_start(cudaError_t status, const std::string& subject) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string message =
      subject + " cannot start: " + cudaGetErrorString(status) + advice_for(status);
  if (status == cudaErrorMemoryAllocation) throw MemoryError(message);
  throw NoGpuError(message);
}

std::uint64_t open_card(int ordinal) {
  const std::string subject = "GPU " + std::to_string(ordinal);
  cudaFuncAttributes attributes{};
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check_start(cudaSetDevice(ordinal), subject);
  check_start(cudaFuncGetAttributes(&attributes, empty_kernel()), subject);
  check_start(cudaMemGetInfo(&free_bytes, &total_bytes), subject);
  return free_bytes;
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that a later launch is not blamed for this
  const std::string message = fmt::format("GPU: {} failed: {}", action, cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw MemoryError(message);
  throw GpuError(message);
}

Stream::Stream() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  const cudaError_t status =
      cudaEventCreateWithFlags(&drained_, cudaEventBlockingSync | cudaEventDisableTiming);
  if (status != cudaSuccess) cudaStreamDestroy(stream_);
  check(status, "creating an event");
}

Stream::~Stream() {
  cudaEventDestroy(drained_);
  cudaStreamDestroy(stream_);
}

cudaError_t Stream::wait() const {
  const cudaError_t status = cudaEventRecord(drained_, stream_);
  return status != cudaSuccess ? status : cudaEventSynchronize(drained_);
}

struct Device::State {
  FairMutex launch_mutex;
  Stream launch_stream;
  TimingEvent launch_start;
  TimingEvent launch_end;
  std::exception_ptr kernel_fault;  // guarded by launch_mutex

  std::mutex copy_mutex;
  Stream copy_stream;

  std::mutex books;  // guards the rest
  std::uint64_t budget_bytes = 0;
  std::uint64_t held_bytes = 0;
  DeviceStats stats;
};

Device::Device(int ordinal, const DeviceOptions& options, unsigned sharers)
    : ordinal_(ordinal), kernel_ms_(options.kernel_ms) {
  const std::uint64_t free_bytes = open_card(ordinal);
  cuda::check(cudaGetDeviceProperties(&properties_, ordinal), "reading the card's properties");
  state_ = std::make_unique<State>();
  allowed_bytes_ =
      std::min<std::uint64_t>(free_bytes, options.memory_cap_bytes.value_or(free_bytes)) / sharers;
  state_->budget_bytes = allowed_bytes_ - std::min(allowed_bytes_, kDriverReserveBytes);
  state_->stats.name = properties_.name;
}

Device::~Device() = default;

void Device::activate() const {
  cuda::check(cudaSetDevice(ordinal_), "selecting the card");
}

std::uint64_t Device::available_bytes() const {
  const std::lock_guard lock(state_->books);
  return state_->budget_bytes - state_->held_bytes;
}

void* Device::allocate(std::size_t bytes, const char* purpose) {
  if (bytes == 0) return nullptr;
  activate();
  const auto shortage = [&] {
    return MemoryError(
        fmt::format("too little GPU memory: cannot get {} for {}", format_bytes(bytes), purpose));
  };
  {
    const std::lock_guard lock(state_->books);
    if (bytes > state_->budget_bytes - state_->held_bytes) throw shortage();
    state_->held_bytes += bytes;
    state_->stats.peak_memory_bytes = std::max(state_->stats.peak_memory_bytes, state_->held_bytes);
  }
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaSuccess) return memory;
  release(nullptr, bytes);
  if (status != cudaErrorMemoryAllocation) check(status, "allocating memory");
  cudaGetLastError();
  throw shortage();
}

void Device::release(void* memory, std::size_t bytes) noexcept {
  cudaSetDevice(ordinal_);
  cudaFree(memory);  // these fail only after a fault, which was or will be reported
  const std::lock_guard lock(state_->books);
  state_->held_bytes -= bytes;
}

double Device::launch(const char* kernel, const std::function<void(cudaStream_t)>& enqueue,
                      const SharedBlock& shared) {
  activate();
  const std::lock_guard serial(state_->launch_mutex);
  if (state_->kernel_fault) std::rethrow_exception(state_->kernel_fault);
  const std::string action = std::string("kernel ") + kernel;
  cudaStream_t stream = state_->launch_stream.get();
  float ms = 0;
  const auto copy_block = [&](void* to, const void* from) {
    if (shared.bytes == 0) return;
    cuda::check(cudaMemcpyAsync(to, from, shared.bytes, cudaMemcpyDefault, stream), action.c_str());
  };
  try {
    copy_block(shared.device, shared.host);
    cuda::check(cudaEventRecord(state_->launch_start.get(), stream), action.c_str());
    enqueue(stream);
    cuda::check(cudaGetLastError(), action.c_str());
    cuda::check(cudaEventRecord(state_->launch_end.get(), stream), action.c_str());
    copy_block(shared.host, shared.device);
    cuda::check(state_->launch_stream.wait(), action.c_str());
    cuda::check(cudaEventElapsedTime(&ms, state_->launch_start.get(), state_->launch_end.get()),
                action.c_str());
  } catch (const GpuError&) {
    state_->kernel_fault = std::current_exception();
    throw;
  }
  const std::lock_guard lock(state_->books);
  LaunchStats& launches = state_->stats.launches;
  ++launches.launches;
  launches.kernel_seconds += ms / 1e3;
  if (ms > launches.longest_launch_ms) {
    launches.longest_launch_ms = ms;
    launches.longest_launch_kernel = kernel;
  }
  return ms;
}

bool Device::launching() const {
  return state_->launch_mutex.taken();
}

unsigned Device::resident_blocks(const void* kernel, unsigned block_threads) {
  activate();
  int per_processor = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kernel,
                                                      static_cast<int>(block_threads), 0),
        "loading a kernel");
  return static_cast<unsigned>(per_processor * properties_.multiProcessorCount);
}

void Device::check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  blame_faulted_kernel();
  cuda::check(status, action);
}

void Device::blame_faulted_kernel() {
  // A fault fails every call in the process, so wait for the running launch's verdict.
  const std::lock_guard serial(state_->launch_mutex);
  if (state_->kernel_fault) std::rethrow_exception(state_->kernel_fault);
}

void Device::copy(void* to, const void* from, std::size_t bytes, const Stream& stream) {
  if (bytes == 0) return;
  activate();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "a copy");
  check(stream.wait(), "a copy");
}

void Device::copy(void* to, const void* from, std::size_t bytes) {
  const std::lock_guard serial(state_->copy_mutex);
  copy(to, from, bytes, state_->copy_stream);
}

void Device::zero(void* memory, std::size_t bytes) {
  const std::lock_guard serial(state_->copy_mutex);
  activate();
  check(cudaMemsetAsync(memory, 0, bytes, state_->copy_stream.get()), "clearing memory");
  check(state_->copy_stream.wait(), "clearing memory");
}

DeviceStats Device::stats() const {
  const std::lock_guard lock(state_->books);
  return state_->stats;
}

PinnedBuffer::PinnedBuffer(std::size_t bytes) {
  bytes_.resize(bytes);
  if (std::getenv("GPUALIGN_NO_PINNING") != nullptr) return;
  pinned_ = cudaHostRegister(bytes_.data(), bytes, cudaHostRegisterPortable) == cudaSuccess;
  if (!pinned_) cudaGetLastError();
}

PinnedBuffer::~PinnedBuffer() {
  if (pinned_) cudaHostUnregister(bytes_.data());
}

}  // namespace gpualign::cuda
