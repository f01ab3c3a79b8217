// The card must write the very bytes of the host's loops, which deflate_test.cpp checks.
#include <future>
#include <numeric>

#include "cuda/deflate/gpu_block_compressor.hpp"
#include "cuda/runtime/device.cuh"
#include "host_deflate.hpp"
#include "samples.hpp"
#include "support/gpu.hpp"

namespace gpualign::deflate {
namespace {

void expect_the_hosts_bytes(const DeviceOptions& options, std::uint64_t memory_bytes) {
  std::vector<std::string> texts = edge_cases();
  std::mt19937 random(5);
  texts.push_back(text_with_copies(random, 70 * kBgzfPlainBytes + 1));
  std::vector<std::string> expected;
  for (const std::string& text : texts) expected.push_back(deflate_on_host(text));

  cuda::Device device(select_gpus(options).front(), options);
  const auto compressor = cuda::make_gpu_block_compressor(device, memory_bytes);
  const auto compress_all = [&](std::size_t first) {
    for (std::size_t turn = 0; turn < texts.size(); ++turn) {
      const std::size_t i = (first + turn) % texts.size();
      ByteBuffer out;
      out.append("x");
      const std::vector<std::uint32_t> sizes = compressor->compress(texts[i], out);
      ASSERT_TRUE(out.view().substr(1) == expected[i]) << "text " << i;
      ASSERT_EQ(sizes.size(), (texts[i].size() + kBgzfPlainBytes - 1) / kBgzfPlainBytes);
      ASSERT_EQ(std::accumulate(sizes.begin(), sizes.end(), 0UL), expected[i].size());
    }
  };
  std::vector<std::future<void>> callers;
  for (std::size_t i = 0; i < 20; ++i) {
    callers.push_back(std::async(std::launch::async, compress_all, 7 * i));
  }
  for (std::future<void>& caller : callers) caller.get();
  EXPECT_LE(device.stats().peak_memory_bytes, memory_bytes);
}

TEST(GpuDeflate, ServesMoreCallersThanItHasSlots) {
  GPUALIGN_NEED_GPU();
  expect_the_hosts_bytes({}, 1 << 30);
}

TEST(GpuDeflate, WorksInLittleMemory) {
  GPUALIGN_NEED_GPU();
  expect_the_hosts_bytes({}, 1 << 20);
}

TEST(GpuDeflate, WorksInShortLaunches) {
  GPUALIGN_NEED_GPU();
  DeviceOptions options;
  options.kernel_ms = 1;
  expect_the_hosts_bytes(options, 1 << 30);
}

}  // namespace
}  // namespace gpualign::deflate
