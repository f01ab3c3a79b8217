// What a run needs of an aligner: batches of reads go in, and records come out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "index/index_image.hpp"
#include "pipeline/ordered_writer.hpp"
#include "pipeline/stats.hpp"
#include "reads/read_source.hpp"

namespace gpualign {

// One batch's alignment, under way. May be dropped unfinished.
class AlignJob {
 public:
  virtual ~AlignJob() = default;

  // Waits for the results and adds them in input order. Accounts for its time in `seconds`.
  virtual void report(BatchWriter& out, StageSeconds& seconds) = 0;
};

class SampleAligner {
 public:
  virtual ~SampleAligner() = default;

  // From any thread, once the index is loaded. `reads` outlives the job.
  [[nodiscard]] virtual std::unique_ptr<AlignJob> submit(const ReadBatch& reads) = 0;

  // After the last job: sets the summary, and adds warnings.
  virtual void finish(const ReadSource& source, RunResult& result) = 0;
};

// Names and values of all the aligner's own options that decide a result.
using Settings = std::vector<std::pair<std::string, std::string>>;

struct SummaryFigures {
  std::uint64_t reads = 0;
  std::string percent_aligned = "-";
};

class Aligner {
 public:
  virtual ~Aligner() = default;

  [[nodiscard]] virtual IndexLocation locate_index() const = 0;
  [[nodiscard]] virtual IndexNeeds index_needs(bool paired) const = 0;
  // Roughly how many times as long as a 50-base read without gaps a read takes.
  [[nodiscard]] virtual std::uint64_t effort() const = 0;
  [[nodiscard]] virtual Settings settings() const = 0;
  // Takes what one line of a stored summary says.
  virtual void read_summary_line(const std::string& line, SummaryFigures& figures) const = 0;

  // Loads the index onto the cards or, with none, for the CPU. `expected_reads` is a rough guess.
  // Throws MemoryError, saying how much is needed, and may then be called again.
  virtual void load(const IndexImage& index, const Cards& cards, std::uint64_t expected_reads) = 0;

  // Thread-safe, and allowed while the index loads. The arguments outlive the result.
  [[nodiscard]] virtual std::unique_ptr<SampleAligner> begin_sample(const InputOptions& input,
                                                                    const Outputs& outputs) = 0;

  // These need the index loaded. The limit is on jobs that are submitted and not yet dropped.
  [[nodiscard]] virtual std::size_t job_limit() const = 0;
  virtual void add_stats(RunStats& stats) const = 0;
};

}  // namespace gpualign
