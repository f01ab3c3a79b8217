// Reads that stand in no file, written out as tab-separated lines so that they take the same
// path as all others. The lines are also their records in side files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/byte_source.hpp"
#include "reads/input_options.hpp"

namespace gpualign::reads {

// -c: "number, sequence, qualities" for each SEQ or SEQ:QUALS.
[[nodiscard]] std::unique_ptr<ByteSource> command_line_text(const std::vector<std::string>& entries,
                                                            const InputOptions& options);

// -F: "name_offset, sequence" for each window of the FASTA file that `fasta` reads.
[[nodiscard]] std::unique_ptr<ByteSource> window_text(std::unique_ptr<ByteSource> fasta,
                                                      const std::string& file,
                                                      const InputOptions& options);

}  // namespace gpualign::reads
