#include "io/inflate/gzip_header.hpp"

#include <isa-l/crc.h>

namespace gpualign::inflate {
namespace {

constexpr std::string_view kMagicAndMethod = "\x1f\x8b\x08";
constexpr std::size_t kFixedBytes = 10;
constexpr unsigned kHasHeaderCrc = 0x02;
constexpr unsigned kHasExtra = 0x04;
constexpr unsigned kHasName = 0x08;
constexpr unsigned kHasComment = 0x10;
constexpr unsigned kReservedFlags = 0xe0;

std::uint32_t little_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::uint32_t value = 0;
  while (count-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[at + count]);
  return value;
}

// The extra field is a list of subfields: two letters, a two-byte length and the data.
std::size_t bgzf_block_bytes(std::string_view extra) {
  for (std::size_t at = 0; at + 6 <= extra.size(); at += 4 + little_endian(extra, at + 2, 2)) {
    if (extra.substr(at, 2) == "BC" && little_endian(extra, at + 2, 2) == 2) {
      return little_endian(extra, at + 4, 2) + 1;
    }
  }
  return 0;
}

}  // namespace

GzipHeader parse_gzip_header(std::string_view bytes) {
  constexpr GzipHeader kIncomplete{.status = GzipHeader::Status::kIncomplete};
  constexpr GzipHeader kInvalid{.status = GzipHeader::Status::kInvalid};
  if (!kMagicAndMethod.starts_with(bytes.substr(0, kMagicAndMethod.size()))) return kInvalid;
  if (bytes.size() < kFixedBytes) return kIncomplete;
  const unsigned flags = little_endian(bytes, 3, 1);
  if ((flags & kReservedFlags) != 0) return kInvalid;

  GzipHeader header{.status = GzipHeader::Status::kValid, .bytes = kFixedBytes};
  if ((flags & kHasExtra) != 0) {
    if (bytes.size() < kFixedBytes + 2) return kIncomplete;
    const std::size_t extra_bytes = little_endian(bytes, kFixedBytes, 2);
    header.bytes += 2 + extra_bytes;
    if (bytes.size() < header.bytes) return kIncomplete;
    header.bgzf_block_bytes = bgzf_block_bytes(bytes.substr(kFixedBytes + 2, extra_bytes));
  }
  for (const unsigned text_flag : {kHasName, kHasComment}) {
    if ((flags & text_flag) == 0) continue;
    const std::size_t terminator = bytes.find('\0', header.bytes);
    if (terminator == std::string_view::npos) return kIncomplete;
    header.bytes = terminator + 1;
  }
  if ((flags & kHasHeaderCrc) != 0) {
    if (bytes.size() < header.bytes + 2) return kIncomplete;
    const std::uint32_t crc = crc_of(bytes.substr(0, header.bytes));
    if ((crc & 0xffff) != little_endian(bytes, header.bytes, 2)) return kInvalid;
    header.bytes += 2;
  }
  return header;
}

Checksum parse_gzip_trailer(std::string_view bytes) {
  return {.crc = little_endian(bytes, 0, 4), .length = little_endian(bytes, 4, 4)};
}

std::uint32_t crc_of(std::string_view bytes, std::uint32_t crc) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace gpualign::inflate
