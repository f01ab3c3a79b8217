// A random genome with roughly the human one's repeats and gaps.
#pragma once

#include <cstdint>
#include <string>

namespace gpualign::simulate {

struct GenomeOptions {
  std::uint64_t length = 0;  // gaps included
  unsigned sequences = 24;
  std::uint64_t seed = 1;
  std::string path;  // empty: standard output
};

// The FASTA's bytes do not depend on `threads`.
void write_genome(const GenomeOptions& options, unsigned threads);

}  // namespace gpualign::simulate
