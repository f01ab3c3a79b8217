// Machines that differ from the one at hand.
#include <gmock/gmock.h>

#include "cuda/runtime/device.cuh"
#include "cuda/traps.hpp"
#include "support/gpu.hpp"

namespace gpualign::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr unsigned kMostRounds = 50'000'000;

__global__ void wait_on_a_stopped_clock(unsigned* rounds) {
  const cuda::Deadline deadline = cuda::Deadline::after(0, 1'000'000);
  unsigned count = 0;
  while (count < kMostRounds && !deadline.passed(0)) ++count;
  *rounds = count;
}

TEST(GpuMachines, ADeadlinePassesThoughTheTimerStandsStill) {
  GPUALIGN_NEED_GPU();
  cuda::Device device(select_gpus({}).front(), {});
  const cuda::DeviceArray<unsigned> cell(device, 1, "a test");
  device.launch("wait_on_a_stopped_clock", [&](cudaStream_t stream) {
    wait_on_a_stopped_clock<<<1, 1, 0, stream>>>(cell.data());
  });
  unsigned rounds = 0;
  device.copy(&rounds, cell.data(), sizeof rounds);
  EXPECT_GT(rounds, 1000U);
  EXPECT_LT(rounds, kMostRounds);
}

TEST(GpuMachines, TheListShowsFreeMemory) {
  GPUALIGN_NEED_GPU();
  const int ordinal = select_gpus({}).front();
  const GpuInfo gpu = list_gpus().at(ordinal);
  EXPECT_EQ(gpu.obstacle, "");
  EXPECT_LE(gpu.free_bytes, gpu.total_bytes);
  EXPECT_NEAR(gpu.free_bytes, cuda::open_card(ordinal), 2e9);
}

TEST(GpuMachines, WithNoMemoryToStartCudaTheListIsOfNoGpu) {
  cuda_cannot_start = true;
  EXPECT_THAT(list_gpus, ThrowsMessage<NoGpuError>(HasSubstr("CUDA cannot start")));
  EXPECT_THROW(static_cast<void>(select_gpus({})), MemoryError);
  cuda_cannot_start = false;
}

TEST(GpuMachines, ACardHeldInExclusiveModeIsUnusableAndNotFaulty) {
  cards_are_held = true;
  EXPECT_THAT([] { cuda::Device(0, {}); }, ThrowsMessage<NoGpuError>(HasSubstr("exclusive mode")));
  cards_are_held = false;
}

}  // namespace
}  // namespace gpualign::testing
