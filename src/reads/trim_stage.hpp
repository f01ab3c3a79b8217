// --trim, between cutting and parsing: what is left of a batch is what cutadapt's file would hold.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "reads/read_source.hpp"
#include "trimming/options.hpp"
#include "trimming/statistics.hpp"

namespace gpualign::reads {

class TrimStage {
 public:
  // Cuts up to so many records; false at the end.
  using Cut = std::function<bool(BatchContent&, std::uint64_t most)>;
  // What messages call the files of a batch's two mates.
  using Label = std::function<std::array<std::string, 2>(const BatchContent&)>;

  TrimStage(const InputOptions& input, unsigned threads, Cut cut, Label label);

  // As ReadSource::next. Under -s or -u it also trims, since those count the reads that are kept.
  [[nodiscard]] bool next(BatchContent& batch);
  // Otherwise this does, on many threads, and numbers the reads once the batches before are done.
  void finish(BatchContent& batch);

  // For when every batch is finished.
  [[nodiscard]] const trimming::TrimOptions& options() const { return *options_; }
  [[nodiscard]] const trimming::TrimStatistics& statistics() const { return statistics_; }
  [[nodiscard]] const std::string& choice() const { return choice_; }  // of --trim auto

 private:
  void choose_adapter();
  [[nodiscard]] bool cut_or_replay(BatchContent& batch, std::uint64_t most);
  void trim(BatchContent& batch, std::uint64_t most_kept);

  const InputOptions& input_;
  unsigned threads_;
  Cut cut_;
  Label label_;
  bool trims_in_order_;
  std::shared_ptr<const trimming::TrimOptions> options_;
  std::string choice_;
  // Cut to choose the adapter: a pipe cannot be read again.
  std::deque<BatchContent> held_;
  std::exception_ptr fault_after_held_;
  std::uint64_t batches_cut_ = 0;

  std::mutex mutex_;  // guards the rest
  std::condition_variable numbered_;
  std::uint64_t batches_numbered_ = 0;
  std::uint64_t reads_kept_ = 0;
  trimming::TrimStatistics statistics_;
};

}  // namespace gpualign::reads
