#include "cuda/sorting/gpu_key_sorter.hpp"

#include "cuda/runtime/device.cuh"
#include "sorting/key_samples.hpp"
#include "support/gpu.hpp"

namespace gpualign::cuda {
namespace {

TEST(GpuKeySorter, IsStable) {
  GPUALIGN_NEED_GPU();
  Device device(0, {});
  const auto sorter = make_gpu_key_sorter(device, 1);
  for (const std::uint64_t mask : {0ULL, 0x3E0000FFFFULL, ~0ULL}) {
    for (const std::size_t count : {0, 1, 1000, 600'000}) {
      testing::expect_stable_sort(*sorter, count, mask);
    }
  }
  EXPECT_EQ(device.stats().launches.longest_launch_kernel, "sort_records");
}

TEST(GpuKeySorter, LeavesToTheCpuWhatDoesNotFit) {
  GPUALIGN_NEED_GPU();
  DeviceOptions capped;
  capped.memory_cap_bytes = std::uint64_t{2} << 30;
  Device small(0, capped);
  const DeviceArray<char> taken(small, small.available_bytes() - (1 << 20), "the test");
  testing::expect_stable_sort(*make_gpu_key_sorter(small, 1), 100'000, ~0ULL);
  EXPECT_EQ(small.stats().launches.launches, 0);
}

}  // namespace
}  // namespace gpualign::cuda
