// A run of whole DEFLATE blocks, decoded before the content that precedes it is known.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"
#include "io/inflate/block_decoder.hpp"
#include "io/inflate/gzip_header.hpp"

namespace gpualign::inflate {

// The steps are `decode`, `link` and `resolve`; then the content is ready. Memory is reused.
class Chunk {
 public:
  // The part of the content that belongs to one member.
  struct Segment {
    std::string_view content;
    std::uint32_t crc = 0;
    std::optional<Checksum> trailer;  // if the member ends here
  };

  explicit Chunk(std::size_t most_content_bytes) : most_content_bytes_(most_content_bytes) {}

  // Decodes from the reader's position up to the first dynamic block at or after `limit_bit`, which
  // is where a search from `limit_bit` should arrive. Stops early before a block that is invalid or
  // does not fit, or that is a member's last with no other member straight after it.
  void decode(BitReader& reader, BlockDecoder& decoder, std::uint64_t limit_bit);

  [[nodiscard]] std::uint64_t end_bit() const { return end_bit_; }
  [[nodiscard]] std::size_t content_bytes() const { return content_bytes_; }

  // Takes the window at the chunk's start, and leaves in its place the one at the chunk's end.
  // False, with no change, if a match reaches back beyond the window.
  [[nodiscard]] bool link(std::string& window);

  // Turns cells into bytes and takes their CRCs.
  void resolve();

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }

 private:
  // A cell is a byte, or this plus the place of a byte in the window at the chunk's start.
  static constexpr Cell kFirstMarker = 256;

  struct MemberEnd {
    std::size_t content_bytes;  // of the chunk up to there
    Checksum trailer;
  };

  [[nodiscard]] Cell* cells() { return reinterpret_cast<Cell*>(memory_.data()) + kWindowBytes; }
  void allocate();
  void translate(const Cell* from, std::size_t count, char* to) const;
  void resolve_segment(std::size_t begin, std::size_t end, std::optional<Checksum> trailer);

  std::size_t most_content_bytes_;
  ByteBuffer memory_;  // a window of markers, then the cells, which the bytes later overwrite
  std::uint64_t end_bit_ = 0;
  std::size_t content_bytes_ = 0;
  std::vector<MemberEnd> member_ends_;
  std::array<unsigned char, kFirstMarker + kWindowBytes> byte_of_cell_{};
  std::vector<Segment> segments_;
};

}  // namespace gpualign::inflate
