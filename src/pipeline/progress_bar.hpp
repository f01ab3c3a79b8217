// What a run tells its user, on standard error and in --stats. Texts are whole lines.
#pragma once

#include <cstdint>
#include <functional>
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

// Hears how many reads of a run are done, and what share of the run they are, if that is known.
using OnProgress = std::function<void(std::uint64_t reads, std::optional<double> share)>;

// The share that `reads_done` is of the reads that -s and -u ask for. Reading runs ahead: it has
// passed on `reads_taken`, and got through `share_read` of the files, if their size is known.
[[nodiscard]] std::optional<double> share_done(const InputOptions& input, std::uint64_t reads_done,
                                               std::uint64_t reads_taken,
                                               std::optional<double> share_read);

// One line on standard error, drawn only if that is a terminal. For one thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(bool enabled);
  ~ProgressBar() { erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::uint64_t reads, std::optional<double> share, const std::string& label = "");
  void erase();  // makes room for a message, until the next update

 private:
  const bool enabled_;
  const Stopwatch stopwatch_;
  std::optional<double> drawn_at_seconds_;
  // The pace is taken from the first update on, which leaves out loading the index and -s.
  std::optional<double> first_share_;
  double first_seconds_ = 0;
};

}  // namespace gpualign
