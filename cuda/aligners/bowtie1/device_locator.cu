#include "cuda/aligners/bowtie1/device_locator.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/runtime/time_slice.cuh"
#include "gpualign/aligners/bowtie1/row_locator.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr std::size_t kPieceRows = std::size_t{1} << 18;
constexpr u32 kMostBlocks = 512;
constexpr u32 kDecideThreshold = 8;

struct LocateTask {
  IndexView index;
  cuda::SliceSetup slice;
  cuda::SliceState* state;
  RowQuery* rows;
  u32 count;
};

// A Worker for run_slice.
template <typename Row>
class Locator {
 public:
  [[nodiscard]] __device__ bool moving() const { return locator_.walker.moving(); }
  [[nodiscard]] __device__ bool holds_work() const { return locator_.busy(); }
  __device__ void step(const LocateTask& task) { locator_.step(task.index); }

  __device__ bool decide(const LocateTask& task) {
    if (locator_.busy()) locator_.step(task.index);
    const u32 ticket = atomicAdd(&task.state->next_ticket, 1);
    if (ticket >= task.count) return false;
    locator_.start(task.index, task.rows[ticket]);
    return true;
  }

  __device__ void park(const LocateTask& /*task*/) const {}
  __device__ void resume() {}

 private:
  RowLocator<Row> locator_;
};

template <typename Row>
__global__ void __launch_bounds__(cuda::kBlockThreads)
    locate_rows(const __grid_constant__ LocateTask task) {
  cuda::run_slice<Locator<Row>>(task.slice, *task.state, task);
}

}  // namespace

void DeviceLocator::locate(std::span<RowQuery> rows) {
  for (std::size_t at = 0; at < rows.size(); at += kPieceRows) {
    const std::span<RowQuery> piece = rows.subspan(at, std::min(kPieceRows, rows.size() - at));
    if (index_.large) {
      locate_piece<u64>(piece);
    } else {
      locate_piece<u32>(piece);
    }
  }
}

template <typename Row>
void DeviceLocator::locate_piece(std::span<RowQuery> rows) {
  const auto kernel = locate_rows<Row>;
  const std::lock_guard lock(mutex_);
  if (!parking_) {
    rows_ = {device_, kPieceRows, "rows to locate"};
    state_ = {device_, 1, "rows to locate"};
    const u32 resident =
        device_.resident_blocks(reinterpret_cast<const void*>(kernel), cuda::kBlockThreads);
    parking_.emplace(device_, std::min(resident, kMostBlocks), sizeof(Locator<Row>));
  }
  staging_.upload(rows_.data(), rows.size_bytes(),
                  [&](char* buffer) { std::memcpy(buffer, rows.data(), rows.size_bytes()); });
  const LocateTask task{index_, parking_->setup(cuda::slice_nanoseconds(device_), kDecideThreshold),
                        state_.data(), rows_.data(), static_cast<u32>(rows.size())};
  run_to_the_end(device_, "locate_rows", kernel, *parking_, task);
  staging_.download(reinterpret_cast<char*>(rows.data()), rows_.data(), rows.size_bytes());
}

}  // namespace gpualign::bowtie1
