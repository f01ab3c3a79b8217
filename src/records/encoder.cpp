#include "records/encoder.hpp"

#include "records/sam_header.hpp"

namespace gpualign::records {

Encoder::Encoder(const InputOptions& input, const OutputOptions& options,
                 std::span<const Reference> references)
    : bam_(options.format == OutputFormat::kBam),
      standard_(options.standard_sam),
      query_names_(options),
      names_(ReferenceNames::of(references, options)) {
  if (options.reference_ids) numbers_ = ReferenceNames::numbers(references.size());
  read_group_.reserve(0);
  read_group_.append(records::read_group_id(input, options));
}

}  // namespace gpualign::records
