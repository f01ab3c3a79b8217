// What one run of gpualign was asked to do. The command line makes one validated value of it.
#pragma once

#include <cstdint>
#include <optional>

#include "gpualign/aligners/bowtie1/plan.hpp"
#include "pipeline/run_options.hpp"

namespace gpualign::bowtie1 {

enum class MateOrientation : std::uint8_t { kForwardReverse, kReverseForward, kForwardForward };

struct SearchOptions {
  bool seeded = true;  // -n; false for -v
  std::uint32_t mismatches = 2;
  std::uint32_t seed_length = 28;
  std::uint32_t max_penalty = 70;  // -e
  bool round_qualities = true;
  std::optional<std::uint32_t> max_backtracks;  // unset: each engine's own default
  bool try_hard = false;
  bool best = false;  // --best itself, not what -M or -v 3 imply
  bool strata = false;
  bool forward_strand = true;            // false with --nofw
  bool reverse_strand = true;            // false with --norc
  std::uint32_t report_limit = 1;        // -k; kUnlimited for -a
  std::uint32_t hit_limit = kUnlimited;  // -m or -M
  bool sample_over_limit = false;        // -M
  std::uint32_t random_seed = 0;
  std::uint32_t min_insert = 0;  // -I and -X as given, before trimming is taken off
  std::uint32_t max_insert = 250;
  MateOrientation orientation = MateOrientation::kForwardReverse;
  bool allow_contain = false;
  std::uint32_t pair_tries = 100;
};

inline constexpr unsigned kNativeColumns = 8;

struct FormatOptions {
  std::int64_t offset_base = 0;          // -B
  std::uint32_t suppressed_columns = 0;  // bit i stands for native column i + 1
  std::int32_t mapq = 255;
};

struct AlignOptions : RunOptions {
  SearchOptions search;
  FormatOptions format;
  bool print_times = false;  // -t
};

[[nodiscard]] SearchPlan make_plan(const SearchOptions& options, const InputOptions& input);

}  // namespace gpualign::bowtie1
