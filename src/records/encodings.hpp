// The fields of a record as SAM text and as BAM bytes.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "records/names.hpp"
#include "records/record.hpp"
#include "records/text.hpp"

namespace gpualign::records {

// An encoding writes a record from left to right: kBytesBeforeName that it fills in later, the
// name (which its caller writes), put_fields, the tags, and end_record.
struct TextEncoding {
  static constexpr std::size_t kBytesBeforeName = 0;
  static constexpr char kTopQuality = '~';

  // Gives the end of the qualities.
  static char* put_fields(char* /*start*/, char* out, const Record& record,
                          const ReferenceNames& names) {
    out = put_number(put_literal(out, "\t"), record.flag);
    out = put_place(out, record.reference, record.position, names);
    out = put_literal(put_number(put_literal(out, "\t"), record.mapq), "\t");
    for (const std::uint32_t operation : record.cigar) {
      out = put_binary(put_number(out, bam_cigar_oplen(operation)), bam_cigar_opchr(operation));
    }
    if (record.cigar.empty()) *out++ = '*';
    out = record.mate_reference == record.reference && record.reference != Record::kNoReference
              ? put_number(put_literal(out, "\t=\t"), record.mate_position + 1)
              : put_place(out, record.mate_reference, record.mate_position, names);
    out = put_literal(put_signed(put_literal(out, "\t"), record.template_length), "\t");
    if (record.bases.empty()) return put_literal(out, "*\t*");
    out = put_bases(out, record.bases, record.has(BAM_FREVERSE));
    return put_qualities(put_literal(out, "\t"), record.qualities, record.has(BAM_FREVERSE));
  }

  static char* put_tag(char* out, const Tag& tag) {
    out = std::copy_n(tag.name, 2, put_literal(out, "\t"));
    return tag.text.data() == nullptr ? put_signed(put_literal(out, ":i:"), tag.number)
                                      : put_text(put_literal(out, ":Z:"), tag.text);
  }
  static char* end_record(char* /*start*/, char* out) { return put_literal(out, "\n"); }

 private:
  static char* put_signed(char* out, std::int64_t value) {
    return put_number(put_literal(out, "-") - (value >= 0), std::abs(value));
  }

  static char* put_place(char* out, std::int32_t reference, std::int64_t position,
                         const ReferenceNames& names) {
    if (reference == Record::kNoReference) return put_literal(out, "\t*\t0");
    out = put_text(put_literal(out, "\t"), names[reference]);
    return put_number(put_literal(out, "\t"), position + 1);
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

  static char* put_fields(char* start, char* out, const Record& record,
                          const ReferenceNames& /*names*/) {
    constexpr int kBinShift = 14;
    constexpr int kBinLevels = 5;
    *out++ = '\0';
    const auto name_bytes = static_cast<std::uint8_t>(out - start - kBytesBeforeName);
    std::int64_t span = 0;
    for (const std::uint32_t operation : record.cigar) {
      if ((bam_cigar_type(bam_cigar_op(operation)) & 2) != 0) span += bam_cigar_oplen(operation);
      out = put_binary(out, operation);
    }
    const std::int64_t end = record.position + std::max<std::int64_t>(span, 1);
    put_binary(start, Head{.reference = record.reference,
                           .position = static_cast<std::int32_t>(record.position),
                           .name_bytes = name_bytes,
                           .mapq = static_cast<std::uint8_t>(record.mapq),
                           .bin = static_cast<std::uint16_t>(
                               hts_reg2bin(record.position, end, kBinShift, kBinLevels)),
                           .cigar_operations = static_cast<std::uint16_t>(record.cigar.size()),
                           .flag = static_cast<std::uint16_t>(record.flag),
                           .length = static_cast<std::uint32_t>(record.bases.size()),
                           .mate_reference = record.mate_reference,
                           .mate_position = static_cast<std::int32_t>(record.mate_position),
                           .template_length = static_cast<std::int32_t>(record.template_length)});

    if (record.bases.empty()) return out;
    out = pack_bases(out, put_bases(out, record.bases, record.has(BAM_FREVERSE)));
    char* const last = put_qualities(out, record.qualities, record.has(BAM_FREVERSE));
    for (; out < last; out += sizeof(Word)) put_binary(out, load_word(out) - kEachByte * '!');
    return last;
  }

  // A number takes the narrowest type that holds it.
  static char* put_tag(char* out, const Tag& tag) {
    out = std::copy_n(tag.name, 2, out);
    if (tag.text.data() != nullptr)
      return put_binary(put_text(put_literal(out, "Z"), tag.text), '\0');
    const std::int64_t value = std::clamp<std::int64_t>(tag.number, INT32_MIN, UINT32_MAX);
    const int rank =
        (value < INT8_MIN || value > UINT8_MAX) + (value < INT16_MIN || value > UINT16_MAX);
    *out++ = (value < 0 ? "csi" : "CSI")[rank];
    put_binary(out, static_cast<std::uint32_t>(value));
    return out + (1 << rank);
  }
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

}  // namespace gpualign::records
