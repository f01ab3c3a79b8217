// What the readers and the writer of an index share beyond its geometry.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "index/index_files.hpp"

namespace gpualign {

// "rev.1" comes before "1", which is also how its file's name ends.
inline constexpr std::array kIndexParts = {"rev.1", "rev.2", "1", "2", "3", "4"};

// In Bowtie's order of preference.
inline constexpr std::array<IndexLayout, 4> kIndexLayouts = {{{.large = false, .bowtie2 = true},
                                                              {.large = false, .bowtie2 = false},
                                                              {.large = true, .bowtie2 = true},
                                                              {.large = true, .bowtie2 = false}}};

// Words to follow the path in a message, or none if a file is there.
[[nodiscard]] std::string why_unreachable(const std::string& path);

// Every file but .4 starts with it.
inline constexpr std::int32_t kEndianMark = 1;

// A record of a .3 file: a run of gaps and the fragment after it, if there is one.
struct Stretch {
  std::uint64_t gaps = 0;
  std::uint64_t bases = 0;
  bool starts_sequence = false;
};

[[nodiscard]] std::vector<Stretch> read_stretches(const IndexFile& file, IndexLayout layout);

}  // namespace gpualign
