// The unaligned reads of a BAM file, as FASTQ.
#pragma once

#include <memory>
#include <string>

#include "io/byte_source.hpp"
#include "reads/input_options.hpp"

namespace gpualign::reads {

// Gives the pairs, mate after mate, if the format is interleaved, and otherwise the single reads.
[[nodiscard]] std::unique_ptr<ByteSource> bam_text(const std::string& path,
                                                   const InputOptions& options);

}  // namespace gpualign::reads
