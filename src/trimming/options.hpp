// The value of --trim: cutadapt's options.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trimming/adapter.hpp"

namespace gpualign::trimming {

struct QualityCutoffs {
  int front = 0;
  int back = 0;
};

// What can differ between the two mates. Single reads take the first's.
struct MateOptions {
  std::uint32_t cut_front = 0;
  std::uint32_t cut_back = 0;
  std::optional<QualityCutoffs> quality;
  std::vector<Adapter> adapters;  // all named
  std::optional<int> length;      // negative: counted from the 3' end
  std::optional<std::uint32_t> min_length;
  std::optional<std::uint32_t> max_length;
};

// Which mates must fail a filter for the pair to go.
enum class PairFilter : std::uint8_t { kAny, kBoth, kFirst };

struct TrimOptions {
  std::array<MateOptions, 2> mates;
  std::optional<int> nextseq_cutoff;
  int quality_base = 33;
  int rounds = 1;
  bool poly_a = false;
  bool trim_n = false;
  std::optional<double> max_n;
  bool discard_casava = false;
  bool discard_trimmed = false;
  bool discard_untrimmed = false;
  PairFilter pair_filter = PairFilter::kAny;

  std::vector<std::string> words;  // as given
  std::vector<std::string> files;  // those that adapters were read from
  std::string needs_pairs;         // an option that was given and is for pairs only, or empty
};

// Throws InputError, which names the part that is wrong or not supported.
[[nodiscard]] TrimOptions parse_trim_options(std::span<const std::string> words);

// Throws InputError if an option cannot apply to such reads. A Trimmer relies on this check.
void check_reads_suit(const TrimOptions& options, bool paired, bool has_qualities);

}  // namespace gpualign::trimming
