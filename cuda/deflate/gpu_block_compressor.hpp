// BGZF compression on a GPU. Needs no CUDA header.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "io/block_compressor.hpp"

namespace gpualign::cuda {

class Device;

// Takes its device memory at once: what it can use of `memory_bytes`, which is 280 MB at most, and
// never less than the 270 KB for one block. Host memory is pinned as callers come to need it.
// By default it may use a sixteenth of what is free. `device` must outlive the compressor.
[[nodiscard]] std::unique_ptr<BlockCompressor> make_gpu_block_compressor(
    Device& device, std::optional<std::uint64_t> memory_bytes = {});

}  // namespace gpualign::cuda
