// The aligner's options as they were typed, before they are checked against each other.
#pragma once

#include <string>
#include <vector>

#include "aligners/bowtie1/options.hpp"
#include "base/command_line.hpp"

namespace gpualign::bowtie1 {

struct AlignArguments {
  AlignOptions options;  // all that needs no second look

  std::vector<std::string> single_reads;  // -U
  std::vector<std::string> first_mates;
  std::vector<std::string> tabbed;
  std::vector<std::string> interleaved;
  bool report_all = false;
  bool sam = false;
};

// Makes `line` fill `arguments`.
void declare_align_options(CommandLine& line, AlignArguments& arguments);

}  // namespace gpualign::bowtie1
