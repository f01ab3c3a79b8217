// An alignment's edits as SAM shows them: the CIGAR, the MD tag, and the counts of the other tags.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpualign/aligners/bowtie2/alignment.hpp"

namespace gpualign::bowtie2 {

// Use one again and again: its buffers are kept.
class EditScript {
 public:
  // `bases` are the read's, as sequenced. With `tells_matches`, = and X stand in for M.
  void describe(const Alignment& alignment, std::string_view bases, bool tells_matches);

  std::vector<std::uint32_t> cigar;  // as in BAM: the length times 16, plus the operation
  std::string md;
  int reference_ns = 0;
  int mismatches = 0;
  int gaps = 0;
  int gap_bases = 0;

 private:
  enum Operation : std::uint8_t { kM = 0, kI = 1, kD = 2, kS = 4, kEqual = 7, kX = 8 };

  // Columns of one kind. Only matches come several at once.
  struct Stretch {
    Operation operation;
    char reference_base;
    std::uint32_t length;
  };

  void list_stretches(const Alignment& alignment, std::string_view bases);
  void shift_gaps_left();
  void add_to_cigar(Operation operation, std::uint32_t length);
  void write_md();

  std::vector<Stretch> stretches_;
  std::string read_bases_;  // of each column, or '-'; only for an alignment with gaps
};

}  // namespace gpualign::bowtie2
