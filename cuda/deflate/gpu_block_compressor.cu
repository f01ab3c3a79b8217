// A caller borrows a slot, copies its bytes through it to the card and queues it. Whoever finds no
// launch under way launches all that are queued, so the busier the card, the fuller the launches.
#include "cuda/deflate/gpu_block_compressor.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <span>

#include "cuda/deflate/deflate_kernels.cuh"

namespace gpualign::cuda {
namespace {

static_assert(deflate::kMostPlainBytes == kBgzfPlainBytes);

constexpr std::size_t kBlockBytes = deflate::kBlockWords * sizeof(u32);
constexpr std::size_t kMostSlots = DeflateBatch::kMostRuns;
// A launch takes half a millisecond on an H100 however small it is, so it wants hundreds of blocks.
constexpr std::size_t kMostSlotBlocks = 64;
// For a multiprocessor to compress a block: several times what an H100 needs for the worst bytes.
constexpr double kBlockMilliseconds = 4;

constexpr std::size_t blocks_in(std::size_t plain_bytes) {
  return (plain_bytes + kBgzfPlainBytes - 1) / kBgzfPlainBytes;
}

struct Slot {
  struct Host {
    explicit Host(std::size_t bytes) : buffer(bytes) {}
    PinnedBuffer buffer;  // for plain bytes on the way there, and blocks on the way back
    Stream stream;
  };
  std::optional<Host> host;
  u32* plain = nullptr;
  DeflateWorkspace* workspaces = nullptr;
  u32 plain_bytes = 0;
  std::array<u32, kMostSlotBlocks> compressed_bytes{};
  bool compressed = false;
};

class GpuBlockCompressor final : public BlockCompressor {
 public:
  GpuBlockCompressor(Device& device, std::uint64_t memory_bytes) : device_(device) {
    const auto launch_blocks = static_cast<std::size_t>(std::clamp(
        device.properties().multiProcessorCount * device.kernel_ms() / kBlockMilliseconds, 1.0,
        double{kMostSlots * kMostSlotBlocks}));
    // The table of sizes is small enough to be counted with every block.
    constexpr std::size_t kBytesPerBlock =
        kBlockBytes + sizeof(DeflateWorkspace) + kMostSlots * kMostSlotBlocks * sizeof(u32);
    const std::size_t blocks = std::max<std::size_t>(1, memory_bytes / kBytesPerBlock);
    slot_blocks_ = std::min({kMostSlotBlocks, blocks, launch_blocks});
    launch_slots_ = std::min(kMostSlots, launch_blocks / slot_blocks_);
    const std::size_t slots = std::min(kMostSlots, blocks / slot_blocks_);

    plain_ = {device, slots * slot_blocks_ * deflate::kBlockWords, "compression"};
    workspaces_ = {device, slots * slot_blocks_, "compression"};
    compressed_bytes_ = {device, kMostSlots * kMostSlotBlocks, "compression"};
    for (std::size_t i = 0; i < slots; ++i) {
      slots_[i].plain = plain_.data() + i * slot_blocks_ * deflate::kBlockWords;
      slots_[i].workspaces = workspaces_.data() + i * slot_blocks_;
      idle_.push_back(&slots_[i]);
    }
  }

  std::vector<std::uint32_t> compress(std::string_view plain, ByteBuffer& out) override {
    std::vector<std::uint32_t> sizes;
    if (plain.empty()) return sizes;
    // Equal parts, so that no launch is awaited for a small remainder.
    const std::size_t blocks = blocks_in(plain.size());
    const std::size_t parts = (blocks + slot_blocks_ - 1) / slot_blocks_;
    const std::size_t part_bytes = (blocks + parts - 1) / parts * kBgzfPlainBytes;
    for (std::size_t at = 0; at < plain.size(); at += part_bytes) {
      const Loan slot = borrow();
      upload(*slot, plain.substr(at, part_bytes));
      await_launch(*slot);
      download(*slot, out, sizes);
    }
    return sizes;
  }

 private:
  struct GiveBack {
    GpuBlockCompressor* owner;
    void operator()(Slot* slot) const {
      const std::lock_guard lock(owner->mutex_);
      owner->idle_.push_back(slot);
      owner->slot_returned_.notify_one();
    }
  };
  using Loan = std::unique_ptr<Slot, GiveBack>;

  // The slot used last, so that few callers pin few buffers.
  Loan borrow() {
    std::unique_lock lock(mutex_);
    slot_returned_.wait(lock, [&] { return !idle_.empty(); });
    Loan loan(idle_.back(), {this});
    idle_.pop_back();
    return loan;
  }

  void upload(Slot& slot, std::string_view plain) {
    if (!slot.host) {
      try {
        device_.activate();
        slot.host.emplace(slot_blocks_ * kBlockBytes);
      } catch (...) {
        device_.blame_faulted_kernel();
        throw;
      }
    }
    std::memcpy(slot.host->buffer.data(), plain.data(), plain.size());
    device_.copy(slot.plain, slot.host->buffer.data(), plain.size(), slot.host->stream);
    slot.plain_bytes = static_cast<u32>(plain.size());
  }

  void await_launch(Slot& slot) {
    std::unique_lock lock(mutex_);
    if (fault_) std::rethrow_exception(fault_);
    slot.compressed = false;
    queued_.push_back(&slot);
    for (;;) {
      launch_ended_.wait(lock, [&] { return slot.compressed || !launching_; });
      if (slot.compressed) return;
      if (fault_) std::rethrow_exception(fault_);
      launching_ = true;
      lock.unlock();
      std::vector<Slot*> done;
      std::exception_ptr fault;
      try {
        done = launch();
      } catch (...) {
        fault = std::current_exception();
      }
      lock.lock();
      for (Slot* each : done) each->compressed = true;
      fault_ = fault;
      launching_ = false;
      launch_ended_.notify_all();
    }
  }

  // One thread at a time. Gives the slots that it compressed.
  std::vector<Slot*> launch() {
    if (!kernels_loaded_) load_deflate_kernels(device_);
    kernels_loaded_ = true;
    std::vector<Slot*> taken;
    std::array<std::array<u32, kMostSlotBlocks>, kMostSlots> sizes{};
    // The slots are taken only when our turn has come, with those queued during the wait.
    device_.launch("deflate",
                   [&](cudaStream_t stream) { enqueue_deflate(take_queued(taken), stream); },
                   {sizes.data(), compressed_bytes_.data(), sizeof sizes});
    for (std::size_t i = 0; i < taken.size(); ++i) taken[i]->compressed_bytes = sizes[i];
    return taken;
  }

  DeflateBatch take_queued(std::vector<Slot*>& taken) {
    const std::lock_guard lock(mutex_);
    DeflateBatch batch{};
    for (; !queued_.empty() && batch.count < launch_slots_; ++batch.count) {
      const Slot& slot = *taken.emplace_back(queued_.front());
      queued_.pop_front();
      batch.runs[batch.count] = {slot.plain, slot.plain_bytes, slot.workspaces,
                                 compressed_bytes_.data() + batch.count * kMostSlotBlocks};
      batch.most_blocks = std::max<unsigned>(batch.most_blocks, blocks_in(slot.plain_bytes));
    }
    return batch;
  }

  // Blocks are of much the same size, so one copy of the largest size from each wastes little.
  void download(Slot& slot, ByteBuffer& out, std::vector<std::uint32_t>& all_sizes) {
    const std::span sizes(slot.compressed_bytes.data(), blocks_in(slot.plain_bytes));
    const std::size_t width = (*std::max_element(sizes.begin(), sizes.end()) + 255) / 256 * 256;
    char* const buffer = slot.host->buffer.data();
    device_.activate();
    device_.check(cudaMemcpy2DAsync(buffer, width, slot.workspaces, sizeof(DeflateWorkspace), width,
                                    sizes.size(), cudaMemcpyDeviceToHost, slot.host->stream.get()),
                  "a copy");
    device_.check(slot.host->stream.wait(), "a copy");
    for (std::size_t i = 0; i < sizes.size(); ++i) out.append({buffer + i * width, sizes[i]});
    all_sizes.insert(all_sizes.end(), sizes.begin(), sizes.end());
  }

  Device& device_;
  std::size_t slot_blocks_;
  std::size_t launch_slots_;
  DeviceArray<u32> plain_;
  DeviceArray<DeflateWorkspace> workspaces_;
  DeviceArray<u32> compressed_bytes_;  // of the launch under way
  std::array<Slot, kMostSlots> slots_;
  bool kernels_loaded_ = false;

  std::mutex mutex_;  // guards the rest, and Slot::compressed
  std::condition_variable slot_returned_;
  std::condition_variable launch_ended_;
  std::vector<Slot*> idle_;
  std::deque<Slot*> queued_;
  bool launching_ = false;
  std::exception_ptr fault_;  // after which nothing more is launched
};

}  // namespace

std::unique_ptr<BlockCompressor> make_gpu_block_compressor(
    Device& device, std::optional<std::uint64_t> memory_bytes) {
  return std::make_unique<GpuBlockCompressor>(device,
                                              memory_bytes.value_or(device.available_bytes() / 16));
}

}  // namespace gpualign::cuda
