#include "io/inflate/parallel_inflater.hpp"

#include <zlib.h>

#include <utility>

#include "io/inflate/chunk.hpp"
#include "io/inflate/chunk_scheduler.hpp"

namespace gpualign::inflate {

ParallelInflater::ParallelInflater(StoredFile file, std::uint64_t first_block_byte,
                                   const ParallelTuning& tuning)
    : scheduler_(std::make_unique<ChunkScheduler>(std::move(file), 8 * first_block_byte, tuning)),
      end_bit_(8 * first_block_byte) {}

ParallelInflater::~ParallelInflater() = default;

std::size_t ParallelInflater::read_some(std::span<char> destination) {
  while (unread_.empty()) {
    if (chunk_ == nullptr || segments_begun_ == chunk_->segments().size()) {
      chunk_ = scheduler_->next_chunk();
      if (chunk_ == nullptr) return 0;
      segments_begun_ = 0;
      end_bit_ = chunk_->end_bit();
    } else {  // only a chunk's last segment has no trailer
      if (chunk_->segments()[segments_begun_ - 1].trailer != checksum_) throw WrongChecksum();
      checksum_ = {};
    }
    const Chunk::Segment& segment = chunk_->segments()[segments_begun_++];
    unread_ = segment.content;
    checksum_.crc = crc32_combine(checksum_.crc, segment.crc, static_cast<z_off_t>(unread_.size()));
    checksum_.length += unread_.size();
  }
  const std::size_t count = unread_.copy(destination.data(), destination.size());
  unread_.remove_prefix(count);
  return count;
}

std::uint64_t ParallelInflater::stored_bytes_read() const {
  return end_bit_ / 8;
}

ResumePoint ParallelInflater::resume_point() const {
  return {end_bit_, scheduler_->final_window(), checksum_};
}

}  // namespace gpualign::inflate
