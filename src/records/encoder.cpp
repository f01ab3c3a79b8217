// A SAM record's fields, and their two encodings: text and BAM.
#pragma once

#include <htslib/sam.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "gpualign/alignment.hpp"
#include "gpualign/read_view.hpp"
#include "output/text.hpp"

namespace gpualign::output {

struct SamRecord {
  const ReadView& read;
  const Alignment* alignment = nullptr;  // null: unmapped
  const Alignment* mate = nullptr;       // null: single or unmapped
  std::uint32_t flag = 0;
  std::uint32_t mapq = 0;
  std::int64_t template_length = 0;
  std::uint64_t reported = 0;  // XM

  [[nodiscard]] bool reverse() const { return (flag & BAM_FREVERSE) != 0; }
};

using Tag = const char (&)[3];

// The value of the MD tag, which runs along the reference.
inline char* put_mismatch_string(char* out, const Alignment& alignment, std::size_t length) {
  const std::size_t count = alignment.mismatches.size();
  std::size_t covered = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Mismatch& mismatch = alignment.mismatches[alignment.reverse ? count - 1 - i : i];
    const std::size_t at =
        alignment.reverse ? length - 1 - mismatch.read_offset : mismatch.read_offset;
    out = put_number(out, at - covered);
    *out++ = mismatch.reference_base;
    covered = at + 1;
  }
  return put_number(out, length - covered);
}

// An encoding writes a record from left to right: kBytesBeforeName that it fills in later, the
// name (which its caller writes), put_fields, the tags, and end_record.
struct TextEncoding {
  static constexpr std::size_t kBytesBeforeName = 0;
  static constexpr char kTopQuality = '~';

  // Gives the end of the qualities.
  static char* put_fields(char* /*start*/, char* out, const SamRecord& record,
                          std::string_view reference) {
    const ReadView& read = record.read;
    out = put_number(put_literal(out, "\t"), record.flag);
    if (record.alignment == nullptr) {
      out = put_literal(out, "\t*\t0\t0\t*\t*\t0\t0\t");
      if (read.bases.empty()) return put_literal(out, "*\t*");
    } else {
      out = put_text(put_literal(out, "\t"), reference);
      out = put_number(put_literal(out, "\t"), std::uint64_t{record.alignment->position} + 1);
      out = record.mapq == 255 ? put_literal(out, "\t255")
                               : put_number(put_literal(out, "\t"), record.mapq);
      out = put_number(put_literal(out, "\t"), read.bases.size());
      out = record.mate == nullptr ? put_literal(out, "M\t*\t0\t0\t") : put_mate(out, record);
    }
    out = put_bases(out, read.bases, record.reverse());
    return put_qualities(put_literal(out, "\t"), read.qualities, record.reverse());
  }

  static char* put_number_tag(char* out, Tag tag, std::uint64_t value) {
    return put_number(put_literal(put_tag(out, tag), ":i:"), value);
  }
  static char* begin_text_tag(char* out, Tag tag) { return put_literal(put_tag(out, tag), ":Z:"); }
  static char* end_text_tag(char* out) { return out; }
  static char* end_record(char* /*start*/, char* out) { return put_literal(out, "\n"); }

 private:
  static char* put_tag(char* out, Tag tag) {
    *out++ = '\t';
    *out++ = tag[0];
    *out++ = tag[1];
    return out;
  }

  static char* put_mate(char* out, const SamRecord& record) {
    out = put_number(put_literal(out, "M\t=\t"), std::uint64_t{record.mate->position} + 1);
    out = put_literal(out, "\t-") - (record.template_length >= 0);
    return put_literal(put_number(out, std::abs(record.template_length)), "\t");
  }
};

// Gives the bytes that htslib makes of the text encoding.
struct BamEncoding {
  // What precedes the name, as the BAM specification lays it out.
  struct Head {
    std::uint32_t bytes_that_follow = 0;
    std::int32_t reference = -1;
    std::int32_t position = -1;
    std::uint8_t name_bytes = 0;
    std::uint8_t mapq = 0;
    std::uint16_t bin = 0;
    std::uint16_t cigar_operations = 0;
    std::uint16_t flag = 0;
    std::uint32_t length = 0;
    std::int32_t mate_reference = -1;
    std::int32_t mate_position = -1;
    std::int32_t template_length = 0;
  };
  static constexpr std::size_t kBytesBeforeName = sizeof(Head);
  static constexpr char kTopQuality = '~' - '!';

  static char* put_fields(char* start, char* out, const SamRecord& record,
                          std::string_view /*reference*/) {
    constexpr int kBinShift = 14;
    constexpr int kBinLevels = 5;
    *out++ = '\0';
    Head head;
    head.name_bytes = static_cast<std::uint8_t>(out - start - kBytesBeforeName);
    head.mapq = static_cast<std::uint8_t>(record.mapq);
    head.flag = static_cast<std::uint16_t>(record.flag);
    head.length = static_cast<std::uint32_t>(record.read.bases.size());
    std::int64_t span = 1;
    if (record.alignment != nullptr) {
      head.reference = static_cast<std::int32_t>(record.alignment->reference);
      head.position = static_cast<std::int32_t>(record.alignment->position);
      head.cigar_operations = 1;
      span = head.length;
      out = put_binary<std::uint32_t>(out, bam_cigar_gen(head.length, BAM_CMATCH));
    }
    if (record.mate != nullptr) {
      head.mate_reference = head.reference;
      head.mate_position = static_cast<std::int32_t>(record.mate->position);
      head.template_length = static_cast<std::int32_t>(record.template_length);
    }
    head.bin = static_cast<std::uint16_t>(
        hts_reg2bin(head.position, head.position + span, kBinShift, kBinLevels));
    put_binary(start, head);

    out = pack_bases(out, put_bases(out, record.read.bases, record.reverse()));
    char* const end = put_qualities(out, record.read.qualities, record.reverse());
    for (; out < end; out += sizeof(Word)) put_binary(out, load_word(out) - kEachByte * '!');
    return end;
  }

  static char* put_number_tag(char* out, Tag tag, std::uint64_t value) {
    out = put_literal(out, tag);
    if (value <= UINT8_MAX) return put_binary<std::uint8_t>(put_literal(out, "C"), value);
    if (value <= UINT16_MAX) return put_binary<std::uint16_t>(put_literal(out, "S"), value);
    return put_binary<std::uint32_t>(put_literal(out, "I"),
                                     std::min<std::uint64_t>(value, UINT32_MAX));
  }
  static char* begin_text_tag(char* out, Tag tag) {
    return put_literal(put_literal(out, tag), "Z");
  }
  static char* end_text_tag(char* out) { return put_binary(out, '\0'); }
  static char* end_record(char* start, char* out) {
    put_binary<std::uint32_t>(start, out - start - sizeof(Head::bytes_that_follow));
    return out;
  }

 private:
  // In place, two letters to a byte.
  static char* pack_bases(char* out, char* end) {
    const auto code = [](char letter) { return seq_nt16_table[static_cast<std::uint8_t>(letter)]; };
    *end = '=';  // its code is 0, which pads an odd length
    for (const char* letters = out; letters < end; letters += 2) {
      *out++ = static_cast<char>(code(letters[0]) << 4 | code(letters[1]));
    }
    return out;
  }
};
static_assert(BamEncoding::kBytesBeforeName == 36);

}  // namespace gpualign::output
