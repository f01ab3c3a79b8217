// The aligner's command line: Bowtie's, and gpualign's own options.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "aligners/bowtie1/options.hpp"

namespace gpualign::bowtie1 {

struct AlignCommand {
  enum class Action : std::uint8_t {
    kAlign,
    kListDevices,
    kDone,  // the help or the version has been printed
  };
  Action action = Action::kAlign;
  AlignOptions options;
  std::vector<std::string> warnings;  // bare sentences; none with --quiet
};

// Throws InputError for a bad option or a conflict between options. Reads only the files
// that --trim and --filter name.
[[nodiscard]] AlignCommand parse_align_command(int argc, const char* const* argv);

}  // namespace gpualign::bowtie1
