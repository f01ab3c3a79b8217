// The frame around each member of a gzip file (RFC 1952).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpualign::inflate {

struct GzipHeader {
  enum class Status { kValid, kIncomplete, kInvalid };

  Status status = Status::kInvalid;
  std::size_t bytes = 0;
  std::size_t bgzf_block_bytes = 0;  // of the whole member; 0 unless the header is BGZF's
};

// Reads the header that `bytes` starts with.
[[nodiscard]] GzipHeader parse_gzip_header(std::string_view bytes);

// What a member's trailer says of its content.
struct Checksum {
  std::uint32_t crc = 0;
  std::uint32_t length = 0;  // modulo 2^32

  bool operator==(const Checksum&) const = default;
};

inline constexpr std::size_t kTrailerBytes = 8;

// `bytes` holds at least kTrailerBytes.
[[nodiscard]] Checksum parse_gzip_trailer(std::string_view bytes);

// `crc` is that of whatever precedes `bytes`.
[[nodiscard]] std::uint32_t crc_of(std::string_view bytes, std::uint32_t crc = 0);

}  // namespace gpualign::inflate
