// What gpualign-inspect prints, in bowtie-inspect's formats.
#pragma once

#include <cstdint>
#include <string_view>

#include "index/index_files.hpp"
#include "io/output_file.hpp"

namespace gpualign::inspect {

void print_names(OutputFile& out, const IndexFiles& index);

void print_summary(OutputFile& out, const IndexFiles& index);

// The summary between the header's flags and the records of the .3 file. `index` must have been
// opened with its mirror and its text.
void print_long_summary(OutputFile& out, const IndexFiles& index, const IndexFile& gap_records);

// `index` must have been opened with its mirror.
void print_bowtie2_summary(OutputFile& out, const IndexFiles& index);

// `text` is packed. `line_width` is at least 1.
void print_fasta(OutputFile& out, const IndexFiles& index, std::string_view text,
                 std::uint64_t line_width, bool with_baseless = true);

}  // namespace gpualign::inspect
