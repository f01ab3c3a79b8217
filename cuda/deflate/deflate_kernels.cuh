// Compresses blocks that lie in device memory, with a thread block for each.
#pragma once

#include "cuda/runtime/device.cuh"
#include "gpualign/deflate/block.hpp"

namespace gpualign::cuda {

struct alignas(256) DeflateWorkspace {
  union {
    u16 links[deflate::kMostPlainBytes];
    u32 compressed[deflate::kBlockWords];  // once the links are spent
  };
  deflate::Parse parse;
};

// Plain bytes, to be cut into blocks.
struct DeflateRun {
  const u32* plain;  // a word past the end can be loaded
  u32 plain_bytes;
  DeflateWorkspace* workspaces;  // one for each block
  u32* compressed_bytes;         // of each block
};

struct DeflateBatch {
  static constexpr unsigned kMostRuns = 16;

  DeflateRun runs[kMostRuns];
  unsigned count = 0;
  unsigned most_blocks = 0;  // in any run
};

// Must precede the first launch on a device.
void load_deflate_kernels(Device& device);

void enqueue_deflate(const DeflateBatch& batch, cudaStream_t stream);

}  // namespace gpualign::cuda
