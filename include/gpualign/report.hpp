// What a run tells its user, on standard error and in --stats. Texts are whole lines.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gpualign/options.hpp"
#include "gpualign/stats.hpp"
#include "gpualign/system.hpp"

namespace gpualign {

// Bowtie's summary, byte for byte.
[[nodiscard]] std::string summary_text(const RunResult& result, const SearchOptions& search);

// "# warning: <sentence>". Pipelines take a line that does not start with # for trouble.
[[nodiscard]] std::string warning_line(std::string_view sentence);

// The result's own warnings and those that its counts call for. With --quiet, only its alerts.
[[nodiscard]] std::string warnings_text(const RunResult& result, const AlignOptions& options);

// Bowtie's lines for -t. The caller checks `print_times`.
[[nodiscard]] std::string times_before_summary(const RunStats& stats, const AlignOptions& options);
[[nodiscard]] std::string times_after_summary(const RunStats& stats);

// Users' scripts rely on the field names, which docs/options.md lists: add, but never rename.
[[nodiscard]] std::string stats_json(const RunStats& stats);

// One line on standard error, drawn only if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool enabled);
  ~ProgressBar();  // erases the line
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // `fraction` is the share of the input that is done, if its size is known. Thread-safe and cheap.
  void update(std::uint64_t reads, std::optional<double> fraction);

 private:
  const bool enabled_;
  const Stopwatch stopwatch_;
  std::mutex mutex_;
  std::optional<double> drawn_at_seconds_;
};

}  // namespace gpualign
