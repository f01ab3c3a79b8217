// Searches reads one after another on the calling thread.
#pragma once

#include <vector>

#include "aligners/bowtie2/cpu_filler.hpp"
#include "base/byte_buffer.hpp"
#include "gpualign/aligners/bowtie2/packed_read.hpp"

namespace gpualign::bowtie2 {

struct Result;

class CpuSearch {
 public:
  static constexpr std::size_t kUsualArenaBytes = std::size_t{1} << 20;
  static constexpr std::size_t kLargestArenaBytes = std::size_t{16} << 30;

  explicit CpuSearch(const Context& context, std::size_t first_arena_bytes = kUsualArenaBytes,
                     bool may_use_avx2 = true);

  // Valid until the next call. Throws MemoryError if the largest arena is too small.
  [[nodiscard]] const Result& search(const PackedRead& read);

  // How many searches started again in a larger arena.
  [[nodiscard]] u64 reruns() const { return reruns_; }

 private:
  const Context& context_;
  ByteBuffer arena_;
  CpuFiller filler_;
  std::vector<u32> result_;
  u64 reruns_ = 0;
};

}  // namespace gpualign::bowtie2
