// Turns records into SAM text or BAM bytes. htslib's sam_write1 would do so on one thread.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "base/byte_buffer.hpp"
#include "base/error.hpp"
#include "reads/input_options.hpp"
#include "records/encodings.hpp"

namespace gpualign::records {

class Encoder {
 public:
  Encoder(const InputOptions& input, const OutputOptions& options,
          std::span<const Reference> references);

  [[nodiscard]] const ReferenceNames& header_names() const { return names_; }
  [[nodiscard]] std::string_view read_group_id() const { return read_group_.view(); }
  // --refidx changes the records but not the header.
  [[nodiscard]] const ReferenceNames& record_names() const { return numbers_ ? *numbers_ : names_; }

  // Inline, so that a flattened caller pays nothing for the fields and tags that it never varies.
  void encode(const Record& record, ByteBuffer& out, NameNotes& notes) const {
    bam_ ? encode_as<BamEncoding>(record, out, notes) : encode_as<TextEncoding>(record, out, notes);
  }

 private:
  template <typename Encoding>
  void encode_as(const Record& record, ByteBuffer& bytes, NameNotes& notes) const;

  bool bam_;
  bool standard_;
  QueryNames query_names_;
  ReferenceNames names_;
  std::optional<ReferenceNames> numbers_;
  ByteBuffer read_group_;
};

template <typename Encoding>
void Encoder::encode_as(const Record& record, ByteBuffer& bytes, NameNotes& notes) const {
  constexpr std::size_t kFixedBytes = 160;  // separators, and every number at its longest
  constexpr std::size_t kBytesPerTag = 32;
  constexpr std::size_t kBytesPerOperation = 10;
  const std::size_t length = record.bases.size();
  std::size_t most_bytes = record.name.size() + 2 * length + 2 * names_.longest() +
                           read_group_.size() + kBytesPerOperation * record.cigar.size() +
                           record.raw_fields.size() + kFixedBytes;
#pragma GCC unroll 6
  for (const Tag& tag : record.tags) most_bytes += tag.text.size() + kBytesPerTag;
  char* const start = bytes.room(most_bytes);
  char* out = query_names_.put(start + Encoding::kBytesBeforeName, record.name,
                               record.has(BAM_FPAIRED), notes);
  out = Encoding::put_fields(start, out, record, record_names());
  // Reads may have one quality more than SAM has.
  if (standard_)
    std::replace(out - length, out, char{Encoding::kTopQuality + 1}, Encoding::kTopQuality);
#pragma GCC unroll 6
  for (const Tag& tag : record.tags) out = Encoding::put_tag(out, tag);
  if (standard_) out = Encoding::put_tag(out, {"RG", read_group_.view()});
  if (!record.raw_fields.empty()) {
    refuse_if(bam_, "--sam-append-comment and --preserve-tags need unsorted SAM output");
    out = put_text(out, record.raw_fields);
  }
  bytes.end_at(Encoding::end_record(start, out));
}

}  // namespace gpualign::records
