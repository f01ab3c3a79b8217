// Writes the files of a Bowtie index. docs/index-format.md describes every field.
#pragma once

#include "index/builder/transform.hpp"
#include "index/fasta/reference.hpp"
#include "io/output_file.hpp"

namespace gpualign::build {

// .3 and .4
void write_stretches(OutputFile& file, const fasta::Reference& reference, const IndexShape& shape);
void write_text(OutputFile& file, const PackedText& text);

// .1 and .2, or their mirrors. `text` is the one that `transform` was made from.
void write_bwt_file(OutputFile& file, const fasta::Reference& reference, const PackedText& text,
                    const Transform& transform, const IndexShape& shape, bool mirror,
                    unsigned threads);
void write_samples(OutputFile& file, const Transform& transform);

}  // namespace gpualign::build
