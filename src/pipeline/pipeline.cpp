// One sample's run:
//
//   reader -> workers: parse, submit -> back end: search -> workers: format -> writer, in order
//
// Each arrow is bounded, so memory does not grow with the number of reads.
#include "gpualign/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "gpualign/report.hpp"
#include "gpualign/system.hpp"
#include "pipeline/batch_printer.hpp"
#include "pipeline/batch_queue.hpp"

namespace gpualign {
namespace {

using search::ReadResult;

template <typename Action>
auto timed(double& seconds, const Action& action) {
  struct Meter {
    double& total;
    Stopwatch watch;
    ~Meter() { total += watch.seconds(); }
  } const meter{seconds, {}};
  return action();
}

class Pipeline {
 public:
  Pipeline(const Aligner& aligner, const AlignOptions& options)
      : aligner_(aligner),
        plan_(search::make_plan(options.search, options.input)),
        threads_(options.threads),
        source_(options.input, aligner.batch_reads, options.threads),
        output_(options, aligner.index.references),
        queue_(share_of(aligner.read_ahead_batches)) {}

  RunResult run() {
    {
      const std::jthread reader([this] { read_batches(); });
      const StopStages stop{*this};
      write_batches();
    }
    aligner_.backend.get();  // a bad index is an error even without reads
    timed(result_.stages.write, [&] { output_.commit(); });
    result_.output_bytes = output_.bytes_written();
    result_.warnings = source_.warnings();
    std::ranges::move(output_.warnings(), std::back_inserter(result_.warnings));
    return result_;
  }

 private:
  // Every other stage ends when the writer does.
  struct StopStages {
    Pipeline& pipeline;
    ~StopStages() {
      pipeline.queue_.abandon();
      pipeline.writer_.abandon();
    }
  };

  [[nodiscard]] std::size_t share_of(std::size_t limit) const {
    return std::max<std::size_t>(2, limit * threads_ / aligner_.threads);
  }

  // Runs a stage that keeps `batch` at the number of the batch in hand. Its failure is passed to
  // the writer, which throws it when it gets there.
  template <typename Stage>
  void run_stage(const Stage& stage) noexcept {
    std::uint64_t batch = 0;
    RunResult tally;
    try {
      stage(batch, tally);
    } catch (const Abandoned&) {
      // The writer has ended, whether well or badly.
    } catch (...) {
      writer_.end_before(batch, std::current_exception());
    }
    const std::lock_guard lock(result_mutex_);
    result_.counts += tally.counts;
    result_.stages += tally.stages;
  }

  // Workers start as batches come, so a small input costs few threads.
  void read_batches() {
    std::vector<std::jthread> workers;
    run_stage([&](std::uint64_t& number, RunResult& tally) {
      for (;; ++number) {
        std::unique_ptr<Batch> batch = queue_.blank();
        if (!timed(tally.stages.read, [&] { return source_.next(batch->reads); })) break;
        if (number < threads_) {
          workers.emplace_back([this] { submit_batches(); });
          workers.emplace_back([this] { format_batches(); });
        }
        queue_.push(std::move(batch));
      }
      writer_.end_before(number, nullptr);
    });
    queue_.close();
  }

  void submit_batches() {
    run_stage([&](std::uint64_t& number, RunResult& tally) {
      while (Batch* batch = queue_.next_to_submit()) {
        number = batch->number;
        timed(tally.stages.parse, [&] { source_.parse(batch->reads); });
        Backend& backend = *aligner_.backend.get();
        const BackendLimits limits = backend.limits();
        queue_.wait_for_room(*batch, share_of(limits.jobs));
        const std::size_t reads = batch->reads.size();
        const std::size_t words = std::min(limits.result_words, reads * words_per_read_ + 4096);
        batch->job = timed(tally.stages.submit, [&] {
          return backend.submit(plan_, {&batch->reads, 0, reads}, words);
        });
        queue_.mark_submitted(*batch);
      }
    });
  }

  void format_batches() {
    run_stage([&](std::uint64_t& number, RunResult& tally) {
      std::optional<BatchPrinter> printer;
      SearchResults results;
      while (std::unique_ptr<Batch> batch = queue_.next_to_format()) {
        number = batch->number;
        if (!printer) printer.emplace(aligner_, plan_, output_, writer_);
        format_batch(*batch, results, *printer, tally.stages);
        reads_done_ += batch->reads.size();
        queue_.retire(std::move(batch));
        tally.counts = printer->counts();
        printer->end_batch(number);
      }
    });
  }

  // Reads whose results found no room are searched again, as many at a time as will fit.
  void format_batch(Batch& batch, SearchResults& results, BatchPrinter& printer,
                    StageSeconds& seconds) {
    Backend& backend = *aligner_.backend.get();
    const auto collect = [&](std::unique_ptr<SearchJob> job) {
      job->wait();
      timed(seconds.collect, [&] { job->collect(results); });
    };
    const auto print = [&](ReadSpan reads) {
      seconds.format += printer.seconds_blocked();
      timed(seconds.format, [&] { printer.print(batch.number, reads, results); });
      seconds.format -= printer.seconds_blocked();
    };
    collect(std::move(batch.job));
    const std::span<const ReadResult> first_try = results.reads();
    const auto stored = static_cast<std::size_t>(
        std::ranges::find_if(first_try, [](auto r) { return r.flags & ReadResult::kNoRoom; }) -
        first_try.begin());
    const std::vector<ReadResult> rest(first_try.begin() + stored, first_try.end());
    expect_results_like(first_try);
    print({&batch.reads, 0, stored});
    for (std::size_t done = 0; done < rest.size();) {
      ReadSpan reads{&batch.reads, stored + done, 0};
      std::size_t words = 0;
      do {
        words += rest[done++].words;
        ++reads.count;
      } while (done < rest.size() && words + rest[done].words <= backend.limits().result_words);
      collect(backend.submit(plan_, reads, words));
      print(reads);
    }
  }

  void expect_results_like(std::span<const ReadResult> reads) {
    std::size_t words = 0;
    for (const ReadResult& read : reads) words += read.words;
    const std::size_t wanted = 2 * words / reads.size();
    if (wanted > words_per_read_) words_per_read_ = wanted;
  }

  void write_batches() {
    ProgressBar progress(aligner_.show_progress);
    double seconds = 0;
    writer_.run([&](const OutputPiece& piece) {
      timed(seconds, [&] { output_.write(piece); });
      progress.update(reads_done_, source_.progress());
    });
    const std::lock_guard lock(result_mutex_);
    result_.stages.write += seconds;
  }

  const Aligner& aligner_;
  search::SearchPlan plan_;
  unsigned threads_;
  ReadSource source_;
  AlignmentOutput output_;
  BatchQueue queue_;
  OrderedWriter writer_;
  std::atomic<std::size_t> words_per_read_ = plan_.keep == 1 ? 24 : 96;
  std::atomic<std::uint64_t> reads_done_ = 0;
  std::mutex result_mutex_;
  RunResult result_;
};

}  // namespace

RunResult align_sample(const Aligner& aligner, const AlignOptions& options) {
  return Pipeline(aligner, options).run();
}

}  // namespace gpualign
