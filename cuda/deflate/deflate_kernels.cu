// The stages are kernels of their own because they want different shapes: linking and encoding
// have serial steps, which many small thread blocks hide; matching wants one block's bytes and
// links to have a multiprocessor's cache to themselves.
#include "cuda/deflate/deflate_kernels.cuh"

#include "gpualign/deflate/encoder.hpp"
#include "gpualign/deflate/matches.hpp"

namespace gpualign::cuda {
namespace {

using deflate::kMostPlainBytes;
using deflate::Plain;

constexpr u32 kLinkThreads = 256;
constexpr u32 kMatchThreads = deflate::kSegments;
constexpr u32 kEncodeThreads = deflate::kSegments / 2;
// All the shared memory that the oldest supported cards give a thread block.
constexpr u32 kMatchSharedBytes = deflate::kBlockWords * sizeof(u32);

template <u32 kThreads>
struct BlockTeam {
  template <typename Work>
  GPUALIGN_HD void for_each([[maybe_unused]] u32 count, [[maybe_unused]] const Work& work) const {
#ifdef __CUDA_ARCH__
    for (u32 i = threadIdx.x; i < count; i += kThreads) work(i);
    __syncthreads();
#endif
  }
};

// Empty past the end of a short run.
__device__ Plain own_block(const DeflateRun& run) {
  const u32 start = min(blockIdx.x * kMostPlainBytes, run.plain_bytes);
  return {run.plain + start / 4, min(kMostPlainBytes, run.plain_bytes - start)};
}

__global__ __launch_bounds__(kLinkThreads) void link_kernel(
    const __grid_constant__ DeflateBatch batch) {
  __shared__ deflate::LinkScratch scratch;
  const DeflateRun& run = batch.runs[blockIdx.y];
  const Plain plain = own_block(run);
  if (plain.size == 0) return;
  link_positions(BlockTeam<kLinkThreads>{}, plain, scratch, run.workspaces[blockIdx.x].links);
}

__global__ __launch_bounds__(kMatchThreads) void match_kernel(
    const __grid_constant__ DeflateBatch batch) {
  extern __shared__ u32 words[];
  const DeflateRun& run = batch.runs[blockIdx.y];
  const Plain plain = own_block(run);
  if (plain.size == 0) return;
  const BlockTeam<kMatchThreads> team;
  team.for_each((plain.size + 3) / 4, [&](u32 i) { words[i] = plain.words[i]; });
  DeflateWorkspace& workspace = run.workspaces[blockIdx.x];
  find_matches(team, Plain{words, plain.size}, workspace.links, workspace.parse);
}

__global__ __launch_bounds__(kEncodeThreads) void encode_kernel(
    const __grid_constant__ DeflateBatch batch) {
  __shared__ deflate::BlockEncoder encoder;
  const DeflateRun& run = batch.runs[blockIdx.y];
  const Plain plain = own_block(run);
  if (plain.size == 0) return;
  DeflateWorkspace& workspace = run.workspaces[blockIdx.x];
  const u32 bytes =
      encoder.encode(BlockTeam<kEncodeThreads>{}, plain, workspace.parse, workspace.compressed);
  if (threadIdx.x == 0) run.compressed_bytes[blockIdx.x] = bytes;
}

}  // namespace

void load_deflate_kernels(Device& device) {
  static_cast<void>(device.resident_blocks(reinterpret_cast<void*>(link_kernel), kLinkThreads));
  static_cast<void>(device.resident_blocks(reinterpret_cast<void*>(encode_kernel), kEncodeThreads));
  device.check(cudaFuncSetAttribute(match_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    kMatchSharedBytes),
               "loading a kernel");
}

void enqueue_deflate(const DeflateBatch& batch, cudaStream_t stream) {
  const dim3 grid(batch.most_blocks, batch.count);
  link_kernel<<<grid, kLinkThreads, 0, stream>>>(batch);
  match_kernel<<<grid, kMatchThreads, kMatchSharedBytes, stream>>>(batch);
  encode_kernel<<<grid, kEncodeThreads, 0, stream>>>(batch);
}

}  // namespace gpualign::cuda
