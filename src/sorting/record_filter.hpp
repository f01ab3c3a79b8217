// samtools view's tests and edits.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_buffer.hpp"
#include "records/bam_view.hpp"
#include "sorting/filter_options.hpp"
#include "sorting/header.hpp"
#include "sorting/hts_record.hpp"

namespace gpualign::sorting {

class RecordFilter {
 public:
  // `options` must outlive the filter.
  RecordFilter(const FilterOptions& options, const Header& header);

  // Thread-safe. Leaves the records that pass, edited.
  void apply(ByteBuffer& records) const;

 private:
  [[nodiscard]] bool passes(BamView record) const;
  [[nodiscard]] bool in_regions(BamView record) const;
  [[nodiscard]] bool in_sample(BamView record) const;
  [[nodiscard]] bool has_tag(BamView record) const;
  // `to` is not after the record. Gives the end of the edited record.
  char* move_and_edit(BamView record, char* to) const;

  const FilterOptions& options_;
  std::vector<std::span<const FilterOptions::Interval>> regions_;  // by reference
  std::optional<HtsHeader> header_;                                // with an expression
};

// Throws InputError if htslib cannot evaluate it for a sample record. An empty one is fine.
void check_expression(const std::string& expression);

}  // namespace gpualign::sorting
