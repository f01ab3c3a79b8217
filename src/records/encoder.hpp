// Turns records into SAM text or BAM bytes. htslib's sam_write1 would do so on one thread.
#pragma once

#include <optional>
#include <span>

#include "base/byte_buffer.hpp"
#include "reads/input_options.hpp"
#include "records/names.hpp"
#include "records/record.hpp"

namespace gpualign::records {

class Encoder {
 public:
  Encoder(const InputOptions& input, const OutputOptions& options,
          std::span<const Reference> references);

  [[nodiscard]] const ReferenceNames& header_names() const { return names_; }
  [[nodiscard]] std::string_view read_group_id() const { return read_group_.view(); }
  // --refidx changes the records but not the header.
  [[nodiscard]] std::string_view reference_name(std::size_t reference) const {
    return (numbers_ ? *numbers_ : names_)[reference];
  }

  void encode(const Record& record, ByteBuffer& out, NameNotes& notes) const;

 private:
  template <typename Encoding>
  void encode_as(const Record& record, ByteBuffer& out, NameNotes& notes) const;

  bool bam_;
  bool standard_;
  QueryNames query_names_;
  ReferenceNames names_;
  std::optional<ReferenceNames> numbers_;
  ByteBuffer read_group_;
};

}  // namespace gpualign::records
