// Bowtie 2, as the pipeline sees it.
#pragma once

#include <mutex>

#include "aligners/bowtie2/backend.hpp"
#include "aligners/bowtie2/options.hpp"
#include "aligners/bowtie2/summary.hpp"
#include "pipeline/aligner.hpp"

namespace gpualign::bowtie2 {

class ReadAligner final : public Aligner {
 public:
  explicit ReadAligner(const AlignOptions& options) : options_(options), packer_(options.search) {}

  [[nodiscard]] IndexLocation locate_index() const override;
  [[nodiscard]] IndexNeeds index_needs(bool /*paired*/) const override { return {.text = true}; }
  [[nodiscard]] std::uint64_t effort() const override;
  [[nodiscard]] gpualign::Settings settings() const override;
  void read_summary_line(const std::string& line, SummaryFigures& figures) const override;

  void load(const IndexImage& index, const Cards& cards, std::uint64_t expected_reads) override;

  [[nodiscard]] std::unique_ptr<SampleAligner> begin_sample(const InputOptions& input,
                                                            const Outputs& outputs) override;
  [[nodiscard]] std::size_t job_limit() const override { return backend_->job_limit(); }
  void add_stats(RunStats& stats) const override;

 private:
  class Sample;
  class Job;

  const AlignOptions& options_;
  ReadPacker packer_;
  std::unique_ptr<Backend> backend_;
  std::mutex mutex_;  // guards the summary, and all of each Sample
  Summary summary_;
};

}  // namespace gpualign::bowtie2
