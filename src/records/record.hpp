// An alignment, or a read that has none, in SAM's terms. Every aligner describes its results so.
#pragma once

#include <htslib/sam.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace gpualign {

struct Tag {
  Tag() = default;
  Tag(const char* tag, std::int64_t value) : name(tag), number(value) {}
  Tag(const char* tag, std::string_view value) : name(tag), text(value) {}

  const char* name = "";  // two letters
  std::int64_t number = 0;
  std::string_view text;  // no data: the tag is a number
};

// A view. At least ByteBuffer::kSlack readable bytes follow each of its texts, the tags' too.
struct Record {
  static constexpr std::int32_t kNoReference = -1;

  std::string_view name;  // the read's whole name, without a mate's /1 or /2
  std::uint32_t flag = 0;
  std::int32_t reference = kNoReference;
  std::int64_t position = -1;  // of the leftmost base, from 0
  std::uint32_t mapq = 0;
  std::span<const std::uint32_t> cigar = {};  // as in BAM
  std::int32_t mate_reference = kNoReference;
  std::int64_t mate_position = -1;
  std::int64_t template_length = 0;
  // As they were sequenced: the encoder turns them round if the flag says so.
  std::string_view bases = {};
  std::string_view qualities = {};
  std::span<const Tag> tags = {};    // among them the score, AS, if the aligner has one
  std::string_view raw_fields = {};  // more text for a SAM line, from its tab on; BAM refuses it

  [[nodiscard]] bool has(std::uint32_t bits) const { return (flag & bits) != 0; }
};

}  // namespace gpualign
