// The options of Bowtie 2 that decide which alignments are found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpualign/aligners/bowtie2/settings.hpp"

namespace gpualign {
class CommandLine;
}

namespace gpualign::bowtie2 {

// A function of the read length, as -i, --score-min and --n-ceil take.
struct LengthFunction {
  enum class Term : std::uint8_t { kConstant, kLinear, kSquareRoot, kLogarithm };

  Term term;
  double constant;
  double coefficient;

  // Takes "TYPE,a,b", where terms that are left out keep their value. Throws InputError.
  void update(const std::string& text);
  [[nodiscard]] double operator()(std::uint32_t length) const;
};

// Validated, with the preset applied.
struct SearchOptions {
  Settings settings;
  LengthFunction min_score{};
  LengthFunction max_ns{};
  LengthFunction seed_interval{};
  std::int32_t max_mismatch_penalty = 6;
  std::int32_t min_mismatch_penalty = 2;
  bool ignore_qualities = false;
  bool drops_failed_qseq = false;  // --qc-filter, with reads in that format
  std::uint32_t random_seed = 0;
  std::vector<std::string> warnings;  // in Bowtie 2's words
};

// Collects the options from a command line, which must be parsed while this lives.
class SearchArguments {
 public:
  explicit SearchArguments(CommandLine& line);
  SearchArguments(const SearchArguments&) = delete;
  SearchArguments& operator=(const SearchArguments&) = delete;

  // Throws InputError.
  [[nodiscard]] SearchOptions options() const;

 private:
  void add_presets(CommandLine& line);
  void add_alignment(CommandLine& line);
  void add_scoring(CommandLine& line);
  void add_reporting(CommandLine& line);
  void add_pairing(CommandLine& line);
  void add_undocumented(CommandLine& line);
  void apply_preset(SearchOptions& options) const;
  void apply_scoring(SearchOptions& options) const;
  void apply_reporting(Settings& settings) const;
  void warn_of_second_mode(const std::string& name);

  SearchOptions given_;
  std::size_t preset_ = 2;
  std::optional<bool> preset_is_local_;  // -P names its variant; the others follow the mode
  std::optional<std::uint32_t> streak_;
  std::optional<std::uint32_t> rounds_;
  std::optional<std::uint32_t> seed_length_;
  std::optional<std::int32_t> bonus_;
  std::vector<std::string> intervals_;
  std::vector<std::string> min_scores_;
  std::uint32_t first_k_ = 0;
  std::uint32_t best_of_ = 50;
  bool reports_all_ = false;
  bool has_reporting_mode_ = false;
};

}  // namespace gpualign::bowtie2
