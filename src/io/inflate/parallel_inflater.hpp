// Inflates an ordinary gzip file on many threads.
//
// DEFLATE is serial in two ways: blocks start at bits that nothing records, and matches copy from
// the 32 KB before them, the window. As in pugz and rapidgzip, both are guessed past:
//
// 1. Decode, in parallel. The file is split into ranges. A worker searches its range for the first
//    thing that reads as a dynamic block's header, and decodes a chunk from there into 16-bit
//    cells. In place of the window it puts 32 K distinct markers, which matches copy like any byte.
// 2. Link, in order. A chunk counts only if it starts at the very bit where the one before it
// ended,
//    so a wrong guess costs time and nothing else: the stretch is decoded again from the known bit.
//    Linking resolves just the chunk's last 32 KB, which are the window of the next.
// 3. Resolve, in parallel. A table turns cells into bytes, and their CRC is taken.
// 4. Read, in order. CRCs are combined, and checked with the length at the end of each member.
//
// The rest is left to SerialInflater, from the last good block boundary: the file's final block,
// and everything from a fault, from a block too large for a chunk, or from a long run of failed
// guesses. So only one decoder ever judges whether data is valid.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>

#include "io/inflate/bit_reader.hpp"
#include "io/inflate/serial_inflater.hpp"

namespace gpualign::inflate {

class Chunk;
class ChunkScheduler;

struct ParallelTuning {
  unsigned threads = 1;
  // Ranges are sized, by the compression ratio so far, to give chunks of about this much content.
  // Smaller ones spend more on the search for their first block, larger ones on memory.
  std::size_t chunk_bytes = 2 << 20;
  // There are 1.5 chunks a thread, plus 3. Each reserves twice this, and touches what it fills.
  std::size_t most_chunk_bytes = 6 << 20;
};

struct WrongChecksum : std::runtime_error {
  WrongChecksum() : std::runtime_error("a gzip member does not match its checksum") {}
};

class ParallelInflater {
 public:
  // `first_block_byte` is where the first member's header ends.
  ParallelInflater(StoredFile file, std::uint64_t first_block_byte, const ParallelTuning& tuning);
  ~ParallelInflater();

  // Gives at least one byte, or none when it is the serial inflater's turn. Throws WrongChecksum.
  [[nodiscard]] std::size_t read_some(std::span<char> destination);

  // Of the file, up to the end of the chunk being read.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;

  // Only after `read_some` has given 0.
  [[nodiscard]] ResumePoint resume_point() const;

 private:
  std::unique_ptr<ChunkScheduler> scheduler_;

  const Chunk* chunk_ = nullptr;
  std::size_t segments_begun_ = 0;
  std::string_view unread_;
  std::uint64_t end_bit_;
  Checksum checksum_;  // of the current member, up to the end of `unread_`
};

}  // namespace gpualign::inflate
