// A reference as an index describes it: one text of bases, and where its pieces came from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "index/fasta/packed_text.hpp"
#include "index/file_parts.hpp"

namespace gpualign::fasta {

struct Sequence {
  std::string name;          // the whole header line
  std::uint64_t length = 0;  // gaps included
};

// A longest run of bases within one sequence.
struct Fragment {
  std::uint64_t text_start = 0;
  std::uint64_t sequence = 0;
  std::uint64_t sequence_start = 0;
};

struct Reference {
  PackedText text;                  // sealed
  std::vector<Sequence> sequences;  // but for those that were dropped
  std::vector<Fragment> fragments;
  std::vector<Stretch> stretches;
  std::vector<std::string> warnings;
};

}  // namespace gpualign::fasta
