// The options on input and output as they were typed, before they are checked against each other.
#pragma once

#include <string>
#include <vector>

#include "aligners/bowtie2/options.hpp"
#include "base/command_line.hpp"

namespace gpualign::bowtie2 {

struct AlignArguments {
  AlignOptions options;  // all that needs no second look

  std::vector<std::string> single_reads;  // -U
  std::vector<std::string> first_mates;
  std::vector<std::string> second_mates;
  std::vector<std::string> interleaved;
  std::vector<std::string> tab5;
  std::vector<std::string> tab6;
  std::vector<std::string> bam;
  std::vector<std::string> formats;  // the options that named one
  Bowtie2Input input;
  Bowtie2Output output;
  bool bam_pairs = false;
  bool qc_filter = false;
  std::string log_path;
};

// These make `line` fill `arguments`. The options of the search belong between them.
void declare_input_options(CommandLine& line, AlignArguments& arguments);
void declare_output_options(CommandLine& line, AlignArguments& arguments);

}  // namespace gpualign::bowtie2
