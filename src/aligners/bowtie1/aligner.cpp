#include "aligners/bowtie1/aligner.hpp"

#include <algorithm>
#include <deque>

#include "aligners/bowtie1/batch_printer.hpp"

namespace gpualign::bowtie1 {

class ReadAligner::Sample final : public SampleAligner {
 public:
  Sample(ReadAligner& aligner, const InputOptions& input, const Outputs& outputs)
      : aligner_(aligner),
        plan_(make_plan(aligner.options_.search, input)),
        formatter_(make_formatter(aligner.options_, outputs)),
        diagnosis_(aligner.options_.search, input) {}

  std::unique_ptr<AlignJob> submit(const ReadBatch& reads) override;

  // Reads whose results found no room are searched again, as many at a time as will fit. Those
  // that found no arena go to the CPU.
  void report(const ReadBatch& batch, std::unique_ptr<SearchJob> job, BatchWriter& out,
              StageSeconds& seconds) {
    SearchResults results = take_spare_results();
    BatchPrinter printer({*aligner_.index_, *aligner_.backend_, plan_, *formatter_, diagnosis_},
                         out);
    // What the last search of each read said, from the first one that is not printed yet.
    std::deque<ReadResult> rest;
    for (ReadSpan reads{&batch, 0, batch.size()};;) {
      job->wait();
      timed(seconds.collect, [&] { job->collect(results); });
      job.reset();
      const std::span<const ReadResult> found = results.reads();
      const auto unfinished = std::ranges::find_if(found, [](const ReadResult& read) {
        return (read.flags & (ReadResult::kNoRoom | ReadResult::kNoArena)) != 0;
      });
      rest.insert(rest.begin(), unfinished, found.end());
      reads.count = static_cast<std::size_t>(unfinished - found.begin());
      timed(seconds.format, [&] { printer.print(reads, results); });
      if (rest.empty()) break;
      reads.first += reads.count;
      job = search_again(reads, rest);
    }
    const std::lock_guard lock(aligner_.mutex_);
    counts_ += printer.counts();
    aligner_.spare_results_.push_back(std::move(results));
  }

  void finish(const ReadSource& source, RunResult& result) override {
    const SearchOptions& search = aligner_.options_.search;
    result.summary = summary_text(counts_, search);
    std::ranges::move(count_warnings(counts_, search), std::back_inserter(result.warnings));
    if (!source.mates_differ()) {
      const auto hint =
          diagnosis_.explain(counts_, aligner_.index_->files().references, *aligner_.backend_);
      if (hint) result.warnings.push_back(*hint);
    }
    const std::lock_guard lock(aligner_.mutex_);
    aligner_.counts_ += counts_;
  }

 private:
  SearchResults take_spare_results() {
    const std::lock_guard lock(aligner_.mutex_);
    if (aligner_.spare_results_.empty()) return {};
    SearchResults results = std::move(aligner_.spare_results_.back());
    aligner_.spare_results_.pop_back();
    return results;
  }

  // Takes reads from the front of `rest`, and sets `reads.count` to their number.
  std::unique_ptr<SearchJob> search_again(ReadSpan& reads, std::deque<ReadResult>& rest) const {
    const auto lacks_arena = [&] { return (rest.front().flags & ReadResult::kNoArena) != 0; };
    if (lacks_arena()) {
      rest.pop_front();
      reads.count = 1;
      ++aligner_.reads_finished_on_cpu_;
      return aligner_.last_resort_.get()->submit(plan_, reads, kUnlimited);
    }
    const std::size_t most_words = aligner_.backend_->limits().result_words;
    std::size_t words = 0;
    reads.count = 0;
    do {
      words += rest.front().words;
      rest.pop_front();
      ++reads.count;
    } while (!rest.empty() && !lacks_arena() && words + rest.front().words <= most_words);
    return aligner_.backend_->submit(plan_, reads, words);
  }

  ReadAligner& aligner_;
  SearchPlan plan_;
  std::unique_ptr<Formatter> formatter_;
  Diagnosis diagnosis_;
  ReadCounts counts_;
};

class ReadAligner::Job final : public AlignJob {
 public:
  Job(Sample& sample, const ReadBatch& reads, std::unique_ptr<SearchJob> search)
      : sample_(sample), reads_(reads), search_(std::move(search)) {}

  void report(BatchWriter& out, StageSeconds& seconds) override {
    sample_.report(reads_, std::move(search_), out, seconds);
  }

 private:
  Sample& sample_;
  const ReadBatch& reads_;
  std::unique_ptr<SearchJob> search_;
};

std::unique_ptr<AlignJob> ReadAligner::Sample::submit(const ReadBatch& reads) {
  return std::make_unique<Job>(*this, reads,
                               aligner_.backend_->submit(plan_, {&reads, 0, reads.size()}, 0));
}

IndexLocation ReadAligner::locate_index() const {
  return gpualign::locate_index(options_.index_prefix, options_.large_index);
}

IndexNeeds ReadAligner::index_needs(bool paired) const {
  return {.mirror = options_.search.seeded || options_.search.mismatches > 0, .text = paired};
}

std::uint64_t ReadAligner::effort() const {
  const bool many_hits = options_.search.report_limit > 10 || options_.search.try_hard;
  return std::uint64_t{many_hits ? 10U : 1U} * (options_.search.mismatches == 3 ? 30 : 1);
}

// The options are taken apart by position, so that a new one stops the build until it is listed.
// Stored sample records hold these names.
Settings ReadAligner::settings() const {
  const auto& [seeded, mismatches, seed_length, max_penalty, round_qualities, max_backtracks,
               try_hard, best, strata, forward_strand, reverse_strand, report_limit, hit_limit,
               sample_over_limit, random_seed, min_insert, max_insert, orientation, allow_contain,
               pair_tries] = options_.search;
  const auto& [offset_base, suppressed_columns, mapq] = options_.format;
  const std::pair<const char*, std::int64_t> numbers[] = {
      {"seeded", seeded},
      {"mismatches", mismatches},
      {"seedlen", seed_length},
      {"maqerr", max_penalty},
      {"round-qualities", round_qualities},
      {"tryhard", try_hard},
      {"best", best},
      {"strata", strata},
      {"forward-strand", forward_strand},
      {"reverse-strand", reverse_strand},
      {"report-limit", report_limit},
      {"hit-limit", hit_limit},
      {"sample-over-limit", sample_over_limit},
      {"seed", random_seed},
      {"minins", min_insert},
      {"maxins", max_insert},
      {"orientation", static_cast<int>(orientation)},
      {"allow-contain", allow_contain},
      {"pairtries", pair_tries},
      {"offbase", offset_base},
      {"suppress", suppressed_columns},
      {"mapq", mapq}};
  Settings all = {{"maxbts", max_backtracks ? std::to_string(*max_backtracks) : "default"}};
  for (const auto& [name, number] : numbers) all.emplace_back(name, std::to_string(number));
  return all;
}

void ReadAligner::load(const IndexImage& index, const Cards& cards, std::uint64_t expected_reads) {
  const BackendSetup setup{index, options_.threads, expected_reads};
  use(index, cards.empty() ? make_cpu_backend(setup) : make_gpu_backend(setup, cards));
}

void ReadAligner::use(const IndexImage& index, std::shared_ptr<Backend> backend) {
  index_ = &index;
  backend_ = std::move(backend);
  last_resort_ =
      std::async(std::launch::deferred, make_cpu_backend, BackendSetup{index, options_.threads, 0})
          .share();
}

std::unique_ptr<SampleAligner> ReadAligner::begin_sample(const InputOptions& input,
                                                         const Outputs& outputs) {
  return std::make_unique<Sample>(*this, input, outputs);
}

void ReadAligner::add_stats(RunStats& stats) const {
  stats.devices = backend_->stats();
  stats.reads_finished_on_cpu = reads_finished_on_cpu_;
  stats.counts = {{"reads", counts_.reads},
                  {"aligned", counts_.reads - counts_.unaligned},
                  {"unaligned", counts_.unaligned},
                  {"over_limit", counts_.over_limit},
                  {"too_short", counts_.too_short},
                  {"cut_short", counts_.cut_short},
                  {"single_alignments", counts_.single_alignments},
                  {"paired_alignments", counts_.paired_alignments}};
}

}  // namespace gpualign::bowtie1
