// Turns the fields that the cutter found into reads: checked, decoded, trimmed and named.
#pragma once

#include <array>
#include <string>

#include "gpualign/options.hpp"
#include "gpualign/reads.hpp"

namespace gpualign::reads {

// The extremes of the qualities of a run's first reads, from which their encoding can be guessed.
struct QualityRange {
  char lowest = '\x7F';
  char highest = 0;
};

// `files` are the names of the inputs that each mate came from. Fields that are fine as they stand
// are not copied. Gives the range of those of this batch's reads that are among the run's first.
// Throws InputError.
QualityRange parse_batch(const InputOptions& options, const std::array<std::string, 2>& files,
                         BatchContent& batch);

}  // namespace gpualign::reads
