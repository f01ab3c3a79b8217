// What to build, and how.
#pragma once

#include <string>
#include <vector>

#include "cuda/runtime/devices.hpp"

namespace gpualign::build {

struct BuildOptions {
  std::vector<std::string> inputs;  // paths, or with `inputs_are_sequences` the bases themselves
  bool inputs_are_sequences = false;
  std::string prefix;
  bool bowtie2 = false;  // .bt2 or .bt2l
  bool large_index = false;
  bool gaps_to_a = false;
  bool write_text = true;  // .3 and .4
  bool write_bwt = true;   // the other four
  unsigned offset_rate = 5;
  unsigned ftab_bases = 10;
  unsigned threads = 1;
  bool quiet = false;
  bool check = false;
  DeviceOptions device;
  std::string stats_path;
};

}  // namespace gpualign::build
