// gpualign2's command line: Bowtie 2's, and gpualign's own options.
#pragma once

#include <optional>
#include <string>

#include "aligners/bowtie2/options.hpp"

namespace gpualign::bowtie2 {

struct AlignCommand {
  AlignOptions options;
  std::string warnings;  // whole lines
  std::string log_path;  // for all that would go to standard error
};

// Nothing if it printed the help or the version. Throws InputError for a bad option or a conflict
// between options. Opens no file.
[[nodiscard]] std::optional<AlignCommand> parse_align_command(int argc, const char* const* argv);

}  // namespace gpualign::bowtie2
