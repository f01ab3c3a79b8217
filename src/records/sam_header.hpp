#pragma once

#include <span>
#include <string>

#include "base/byte_buffer.hpp"
#include "index/index_files.hpp"
#include "reads/input_options.hpp"
#include "records/names.hpp"
#include "records/output_options.hpp"

namespace gpualign::records {

// The ID by which --standard-sam's records refer to the header's read group.
[[nodiscard]] std::string read_group_id(const InputOptions& input, const OutputOptions& output);

void append_header_text(ByteBuffer& out, const InputOptions& input, const OutputOptions& output,
                        std::span<const Reference> references, const ReferenceNames& names);

// The header as text or, for BAM, in binary.
void append_header(ByteBuffer& out, const InputOptions& input, const OutputOptions& output,
                   std::span<const Reference> references, const ReferenceNames& names);

}  // namespace gpualign::records
