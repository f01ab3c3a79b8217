// How far a run has come.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/system.hpp"
#include "reads/input_options.hpp"

namespace gpualign {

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
