// The value of --filter: options of samtools view.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace gpualign::sorting {

struct FilterOptions {
  using Words = std::set<std::string, std::less<>>;
  struct Interval {
    std::int64_t begin;
    std::int64_t end;
  };
  using Regions = std::map<std::string, std::vector<Interval>>;  // in order, none overlapping

  std::int64_t least_mapq = 0;         // -q
  std::int64_t least_read_length = 0;  // -m
  unsigned all_flags = 0;              // -f
  unsigned no_flags = 0;               // -F
  unsigned some_flags = 0;             // --rf
  unsigned not_all_flags = 0;          // -G
  std::string expression;              // -e
  std::optional<Regions> regions;      // -L
  std::optional<Words> names;          // -N
  std::string tag;                     // -d, -D
  std::optional<Words> tag_values;
  double fraction = 0;  // -s; 0 keeps all, as in samtools
  std::uint32_t seed = 0;

  // For the records that pass.
  unsigned added_flags = 0;
  unsigned removed_flags = 0;
  Words removed_tags;              // -x
  std::optional<Words> kept_tags;  // --keep-tag

  std::vector<std::string> files;  // those that were read
};

// Reads the files that the options name. Throws InputError, naming what is wrong or not supported.
[[nodiscard]] FilterOptions parse_filter_options(std::span<const std::string> words);

}  // namespace gpualign::sorting
