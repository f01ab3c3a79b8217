// Encoded records as htslib's types, for its SAM formatter and its filter expressions.
#pragma once

#include <htslib/sam.h>

#include <memory>
#include <string_view>

#include "base/byte_buffer.hpp"
#include "records/bam_view.hpp"
#include "sorting/header.hpp"

namespace gpualign::sorting {

// htslib only reads it, so threads may share one.
class HtsHeader {
 public:
  // htslib would parse read groups at their first use, which is not thread-safe.
  HtsHeader(const Header& header, bool with_read_groups);

  [[nodiscard]] const sam_hdr_t* get() const { return header_.get(); }

 private:
  std::unique_ptr<sam_hdr_t, decltype(&sam_hdr_destroy)> header_;
};

class HtsRecord {
 public:
  // A copy of `record`, valid until the next call.
  [[nodiscard]] const bam1_t* load(BamView record);

 private:
  bam1_t record_{};
  ByteBuffer data_;
};

// Appends a line for each record.
void append_sam_text(std::string_view records, const HtsHeader& header, ByteBuffer& out);

}  // namespace gpualign::sorting
