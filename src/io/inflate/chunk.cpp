#include "io/inflate/chunk.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace gpualign::inflate {
namespace {

// Past its limit a chunk looks no further than this for a dynamic block. Empty blocks take no
// room, so nothing else would bound its time.
constexpr std::uint64_t kLongestOvershootBits = 8 << 20;

// Bytes are resolved and checksummed in strips that stay in the cache.
constexpr std::size_t kStripBytes = 16 << 10;

bool is_at_end_of_chunk(BitReader& reader, std::uint64_t limit_bit) {
  if (reader.position() < limit_bit) return false;
  return reader.position() - limit_bit > kLongestOvershootBits ||
         block_type(reader.cursor().peek()) == BlockType::kDynamic;
}

// Passes a trailer and the next member's header.
std::optional<Checksum> cross_to_next_member(BitReader& reader) {
  reader.skip_to_byte_boundary();
  const std::string_view bytes = reader.prepare_bytes();
  if (bytes.size() < kTrailerBytes) return std::nullopt;
  const GzipHeader header = parse_gzip_header(bytes.substr(kTrailerBytes));
  if (header.status != GzipHeader::Status::kValid) return std::nullopt;
  reader.cursor().bit += 8 * (kTrailerBytes + header.bytes);
  return parse_gzip_trailer(bytes);
}

}  // namespace

void Chunk::allocate() {
  memory_.reserve((kWindowBytes + most_content_bytes_ + CellOutput::kSlack) * sizeof(Cell));
  std::iota(cells() - kWindowBytes, cells(), kFirstMarker);
  std::iota(byte_of_cell_.begin(), byte_of_cell_.begin() + kFirstMarker, 0);
}

void Chunk::decode(BitReader& reader, BlockDecoder& decoder, std::uint64_t limit_bit) {
  end_bit_ = reader.position();
  content_bytes_ = 0;
  member_ends_.clear();
  if (memory_.capacity() == 0) allocate();
  CellOutput output{cells() - kWindowBytes, cells(), cells() + most_content_bytes_};
  while (reader.prepare() && !is_at_end_of_chunk(reader, limit_bit)) {
    const bool ends_member = is_final_block(reader.cursor().peek());
    if (!decoder.decode(reader, output)) return;
    const std::size_t content_bytes = output.next - cells();
    if (ends_member) {
      const std::optional<Checksum> trailer = cross_to_next_member(reader);
      if (!trailer) return;
      member_ends_.push_back({content_bytes, *trailer});
      output.history = output.next;
    }
    end_bit_ = reader.position();
    content_bytes_ = content_bytes;
  }
}

bool Chunk::link(std::string& window) {
  const Cell first_known = kFirstMarker + kWindowBytes - window.size();
  // A marker first appears within a window's length of the start; later ones are copies.
  if (window.size() < kWindowBytes &&
      std::any_of(cells(), cells() + std::min(content_bytes_, kWindowBytes),
                  [&](Cell cell) { return cell >= kFirstMarker && cell < first_known; })) {
    return false;
  }
  std::memcpy(byte_of_cell_.data() + first_known, window.data(), window.size());

  const std::size_t member_bytes = member_ends_.empty()
                                       ? window.size() + content_bytes_
                                       : content_bytes_ - member_ends_.back().content_bytes;
  window.resize(std::min(member_bytes, kWindowBytes));
  translate(cells() + content_bytes_ - window.size(), window.size(), window.data());
  return true;
}

void Chunk::resolve() {
  segments_.clear();
  std::size_t begin = 0;
  for (const MemberEnd& end : member_ends_) {
    resolve_segment(begin, end.content_bytes, end.trailer);
    begin = end.content_bytes;
  }
  resolve_segment(begin, content_bytes_, std::nullopt);
}

void Chunk::resolve_segment(std::size_t begin, std::size_t end, std::optional<Checksum> trailer) {
  char* const bytes = reinterpret_cast<char*>(cells());
  std::uint32_t crc = 0;
  for (std::size_t at = begin; at < end; at += kStripBytes) {
    const std::size_t count = std::min(kStripBytes, end - at);
    translate(cells() + at, count, bytes + at);
    crc = crc_of({bytes + at, count}, crc);
  }
  segments_.push_back({{bytes + begin, end - begin}, crc, trailer});
}

// `to` may be the memory of `from`, or lie before it. In FASTQ markers never die out, since each
// name copies the one before; most groups of 8 cells hold one, so testing for them does not pay.
void Chunk::translate(const Cell* from, std::size_t count, char* to) const {
  constexpr std::size_t kCacheLineCells = 32;
  constexpr std::size_t kAheadCells = 1024;
  const unsigned char* const table = byte_of_cell_.data();
  for (; count >= kCacheLineCells; count -= kCacheLineCells) {
    __builtin_prefetch(from + kAheadCells);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kCacheLineCells; i += 4, from += 4, to += 4) {
      const std::uint32_t bytes = table[from[0]] | table[from[1]] << 8 | table[from[2]] << 16 |
                                  std::uint32_t{table[from[3]]} << 24;
      std::memcpy(to, &bytes, sizeof bytes);
    }
  }
  while (count-- > 0) *to++ = static_cast<char>(table[*from++]);
}

}  // namespace gpualign::inflate
