// The GPU compressor in a build without nvcc, where no Device exists.
#include <stdexcept>

#include "cuda/deflate/gpu_block_compressor.hpp"

namespace gpualign::cuda {

std::unique_ptr<BlockCompressor> make_gpu_block_compressor(
    Device& /*device*/, std::optional<std::uint64_t> /*memory_bytes*/) {
  throw std::logic_error("a build without CUDA found a GPU");
}

}  // namespace gpualign::cuda
