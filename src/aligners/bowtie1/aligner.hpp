// Bowtie 1, as the pipeline sees it.
#pragma once

#include <future>
#include <mutex>

#include "aligners/bowtie1/backend.hpp"
#include "aligners/bowtie1/summary.hpp"

namespace gpualign::bowtie1 {

class ReadAligner final : public Aligner {
 public:
  explicit ReadAligner(const AlignOptions& options) : options_(options) {}

  [[nodiscard]] IndexLocation locate_index() const override;
  [[nodiscard]] IndexNeeds index_needs(bool paired) const override;
  [[nodiscard]] std::uint64_t effort() const override;
  [[nodiscard]] Settings settings() const override;
  void read_summary_line(const std::string& line, SummaryFigures& figures) const override {
    bowtie1::read_summary_line(line, figures);
  }

  void load(const IndexImage& index, const Cards& cards, std::uint64_t expected_reads) override;
  // In place of `load`, for a back end that has the index already.
  void use(const IndexImage& index, std::shared_ptr<Backend> backend);

  [[nodiscard]] std::unique_ptr<SampleAligner> begin_sample(const InputOptions& input,
                                                            const Outputs& outputs) override;
  [[nodiscard]] std::size_t job_limit() const override { return backend_->limits().jobs; }
  void add_stats(RunStats& stats) const override;

 private:
  class Sample;
  class Job;

  const AlignOptions& options_;
  const IndexImage* index_ = nullptr;
  std::shared_ptr<Backend> backend_;
  // The CPU, for reads that `backend_` marks kNoArena. Started by the first that needs it.
  std::shared_future<std::unique_ptr<Backend>> last_resort_;
  std::atomic<std::uint64_t> reads_finished_on_cpu_ = 0;
  std::mutex mutex_;  // guards what follows, and the counts of each Sample
  ReadCounts counts_;
  // Kept for their memory. Not thread_local: glibc aborts if it has none for such a destructor.
  std::vector<SearchResults> spare_results_;
};

}  // namespace gpualign::bowtie1
