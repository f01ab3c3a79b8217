#include "io/block_compressor.hpp"

#include <htslib/bgzf.h>

#include <new>

namespace gpualign {
namespace {

static_assert(kBgzfPlainBytes == BGZF_BLOCK_SIZE);

class CpuBlockCompressor final : public BlockCompressor {
 public:
  explicit CpuBlockCompressor(int level) : level_(level) {}

  std::vector<std::uint32_t> compress(std::string_view plain, ByteBuffer& out) override {
    std::vector<std::uint32_t> sizes;
    for (std::size_t at = 0; at < plain.size(); at += kBgzfPlainBytes) {
      const std::string_view part = plain.substr(at, kBgzfPlainBytes);
      std::size_t size = BGZF_MAX_BLOCK_SIZE;
      char* block = out.room(size);
      // With room for the largest block, only an allocation can fail.
      if (bgzf_compress(block, &size, part.data(), part.size(), level_) != 0) {
        throw std::bad_alloc();
      }
      out.end_at(block + size);
      sizes.push_back(static_cast<std::uint32_t>(size));
    }
    return sizes;
  }

 private:
  int level_;
};

}  // namespace

std::unique_ptr<BlockCompressor> make_cpu_block_compressor(int level) {
  return std::make_unique<CpuBlockCompressor>(level);
}

}  // namespace gpualign
