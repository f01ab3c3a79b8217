// The .bai or .csi index of a sorted BGZF file (SAM specification, 5; CSIv1).
//
// Threads summarise the parts that they compress, with offsets from the part's start. Joining the
// summaries takes time for each bin, and none for each record.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"
#include "sorting/header.hpp"
#include "sorting/record_tally.hpp"

namespace gpualign::sorting {

// Offsets are virtual: a block's place in the file, shifted by 16 bits, and a place in the block.
struct IndexSummary {
  // From the first to the last of some records of one bin.
  struct Chunk {
    std::int32_t reference;
    std::uint32_t bin;
    std::uint64_t begin;
    std::uint64_t end;
  };
  // The first record to reach `window`, a stretch of 16,384 bases.
  struct Reach {
    std::int32_t reference;
    std::uint32_t window;
    std::uint64_t offset;
  };
  std::vector<Chunk> chunks;
  std::vector<Reach> reaches;
};

class BamIndex {
 public:
  explicit BamIndex(std::span<const Header::Reference> references);

  // A .bai holds positions below 2^29.
  [[nodiscard]] bool needs_csi() const { return depth_ > kBaiDepth; }

  // Thread-safe. `records` were compressed to blocks of `block_sizes`: as they are, or as the
  // lines of `text` if that is not empty.
  [[nodiscard]] IndexSummary summarise(std::string_view records, std::string_view text,
                                       std::span<const std::uint32_t> block_sizes) const;

  // In the file's order.
  void add(const IndexSummary& part, std::uint64_t file_offset);

  // The index's bytes; those of a .csi are still to be compressed.
  [[nodiscard]] ByteBuffer encode(const RecordTally& tally) const;

 private:
  static constexpr int kBaiDepth = 5;

  struct ReferenceIndex {
    // By level. Within a level, sorted records have rising bins.
    std::vector<std::vector<IndexSummary::Chunk>> levels;
    // Where to start reading for each window. An empty one has the offset of the next.
    std::vector<std::uint64_t> windows;
    std::uint64_t end = 0;
  };

  void encode_reference(const ReferenceIndex& index, RecordTally::Counts counts,
                        ByteBuffer& out) const;

  int depth_ = kBaiDepth;
  std::vector<ReferenceIndex> references_;
};

}  // namespace gpualign::sorting
