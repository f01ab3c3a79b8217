#include "cuda/index/dense_samples.hpp"

#include <cassert>

#include "cuda/runtime/time_slice.cuh"
#include "gpualign/index/sample_walk.hpp"

namespace gpualign::cuda {
namespace {

constexpr u32 kDecideThreshold = 6;

template <typename Row>
struct SampleTask {
  typename SampleWalk<Row>::Task walk;
  SliceSetup slice;
  SliceState* state;
  u32* disagreed;
  u32 count;
};

// A Worker for run_slice.
template <typename Row>
class Sampler {
 public:
  [[nodiscard]] __device__ bool moving() const { return walk_.moving(); }
  [[nodiscard]] __device__ bool holds_work() const { return started_; }
  __device__ void step(const SampleTask<Row>& task) { walk_.step(task.walk); }

  __device__ bool decide(const SampleTask<Row>& task) {
    if (started_ && !walk_.agrees(task.walk)) *task.disagreed = 1;
    const u32 ticket = atomicAdd(&task.state->next_ticket, 1);
    started_ = ticket < task.count;
    if (started_) walk_.start(task.walk, ticket);
    return started_;
  }

  __device__ void park(const SampleTask<Row>& /*task*/) const {}
  __device__ void resume() {}

 private:
  SampleWalk<Row> walk_;
  bool started_ = false;
};

template <typename Row>
__global__ void __launch_bounds__(kBlockThreads)
    walk_between_samples(const __grid_constant__ SampleTask<Row> task) {
  run_slice<Sampler<Row>>(task.slice, *task.state, task);
}

template <typename Row>
bool derive(Device& device, const typename SampleWalk<Row>::Task& walk) {
  const u64 count = SampleWalk<Row>::start_count(walk.bwt, walk.text_length);
  assert(count <= kMostTickets);
  const auto kernel = walk_between_samples<Row>;
  const Parking parking(
      device, device.resident_blocks(reinterpret_cast<const void*>(kernel), kBlockThreads),
      sizeof(Sampler<Row>));
  const DeviceArray<SliceState> state(device, 1, "denser samples");
  const DeviceArray<u32> disagreed(device, 1, "denser samples");
  device.zero(disagreed.data(), disagreed.bytes());
  const SampleTask<Row> task{walk, parking.setup(slice_nanoseconds(device), kDecideThreshold),
                             state.data(), disagreed.data(), static_cast<u32>(count)};
  const u64 steps = run_to_the_end(device, "walk_between_samples", kernel, parking, task);
  u32 any_disagreed = 0;
  device.copy(&any_disagreed, disagreed.data(), sizeof any_disagreed);
  return any_disagreed == 0 && steps == walk.text_length;
}

}  // namespace

bool can_derive_dense_samples(const IndexView& index, const BwtView& bwt) {
  return SampleWalk<u64>::start_count(bwt, index.text_length) <= kMostTickets;
}

bool derive_dense_samples(Device& device, const IndexView& index, const BwtView& bwt, void* dense,
                          u32 dense_shift) {
  return with_row_type(index.large, [&]<typename Row>(Row) {
    return derive<Row>(device, {bwt, index.text_length, static_cast<Row*>(dense), dense_shift});
  });
}

}  // namespace gpualign::cuda
