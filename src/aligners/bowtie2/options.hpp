// What one run of gpualign2 was asked to do. The command line makes one validated value of it.
#pragma once

#include <set>
#include <string>

#include "aligners/bowtie2/search_options.hpp"
#include "pipeline/run_options.hpp"

namespace gpualign::bowtie2 {

struct RecordOptions {
  bool tells_matches = false;     // --xeq
  bool tlen_counts_clips = true;  // false with --soft-clipped-unmapped-tlen
  bool omits_secondary_bases = false;
  bool appends_comment = false;
  bool shows_work = false;  // the four counts of Bowtie 2's --read-times that steer its search
  std::set<std::string> tags = {"md", "nm", "xg", "xm", "xn", "xo", "xs", "yf", "ys", "yt"};
  std::string read_group;  // its ID
};

struct AlignOptions : RunOptions {
  SearchOptions search;
  RecordOptions records;
  // --quiet. The run's own `quiet` also holds where a caller expects Bowtie 2's lines alone.
  bool silent = false;
  bool print_times = false;
};

}  // namespace gpualign::bowtie2
