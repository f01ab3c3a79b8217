// A real fault in a kernel.
#include <thread>

#include "cuda/runtime/device.cuh"
#include "support/gpu.hpp"

namespace gpualign::testing {
namespace {

__global__ void write_wildly(int* nowhere) {
  const std::uint64_t start = cuda::now_ns();
  while (cuda::now_ns() < start + 20'000'000) {
  }
  *nowhere = 1;
}

// Another thread copies all the while, and may well be the first to hear of the fault.
[[noreturn]] void fault_beside_copies() {
  cuda::Device device(select_gpus({}).front(), {});
  const cuda::DeviceArray<int> cell(device, 1, "a test");
  std::jthread launcher([&] {
    EXPECT_THROW(device.launch("write_wildly",
                               [](cudaStream_t stream) {
                                 write_wildly<<<1, 1, 0, stream>>>(reinterpret_cast<int*>(64));
                               }),
                 GpuError);
  });
  std::_Exit(run_program("test", [&]() -> int {
    for (const int value = 0;;) device.copy(cell.data(), &value, sizeof value);
  }));
}

// In a process of its own, because no later CUDA call can work.
TEST(GpuBlame, AnIllegalAccessIsBlamedOnItsKernelAndNotOnACopy) {
  GPUALIGN_NEED_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fault_beside_copies(),
              ::testing::ExitedWithCode(static_cast<int>(ExitStatus::kGpuFault)),
              "kernel write_wildly failed: an illegal memory access");
}

}  // namespace
}  // namespace gpualign::testing
