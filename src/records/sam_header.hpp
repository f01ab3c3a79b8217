#pragma once

#include <span>
#include <string>

#include "gpualign/alignment.hpp"
#include "gpualign/byte_buffer.hpp"
#include "gpualign/options.hpp"
#include "output/names.hpp"

namespace gpualign::output {

// The ID by which --standard-sam's records refer to the header's read group.
[[nodiscard]] std::string read_group_id(const AlignOptions& options);

// The header as text or, for BAM, in binary.
void append_header(ByteBuffer& out, const AlignOptions& options,
                   std::span<const Reference> references, const ReferenceNames& names);

}  // namespace gpualign::output
