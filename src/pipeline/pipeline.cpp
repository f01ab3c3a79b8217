// One sample's run:
//
//   reader -> workers: parse, submit -> back end: search -> workers: format -> writer, in order
//
// Each arrow is bounded, so memory does not grow with the number of reads.
#include "gpualign/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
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

// Leaves out the time spent waiting for the writer.
template <typename Action>
void time_printing(const BatchPrinter& printer, StageSeconds& seconds, const Action& action) {
  seconds.format += printer.seconds_blocked();
  timed(seconds.format, action);
  seconds.format -= printer.seconds_blocked();
}

class Pipeline {
 public:
  Pipeline(const Aligner& aligner, const AlignOptions& options)
      : aligner_(aligner),
        input_(options.input),
        plan_(search::make_plan(options.search, options.input)),
        threads_(options.threads),
        source_(options.input, aligner.batch_reads, options.threads),
        output_(options, aligner.index.references),
        diagnosis_(options),
        queue_(share_of(aligner.read_ahead_batches)) {}

  RunResult run(const OnProgress& on_progress) {
    {
      const std::jthread reader([this] { read_batches(); });
      const StopStages stop{*this};
      write_batches(on_progress);
    }
    Backend& backend = *aligner_.backend.get();  // a bad index is an error even without reads
    const auto hint = source_.mates_differ()
                          ? std::nullopt
                          : diagnosis_.explain(result_.counts, aligner_.index.references, backend);
    timed(result_.stages.write, [&] { output_.commit(); });
    result_.output_bytes = output_.bytes_written();
    result_.warnings = source_.warnings();
    std::ranges::move(output_.warnings(), std::back_inserter(result_.warnings));
    if (hint) result_.warnings.push_back(*hint);
    result_.alerts = source_.alerts();
    return result_;
  }

 private:
  // Every other stage ends when the writer does.
  struct StopStages {
    Pipeline& pipeline;
    ~StopStages() {
      pipeline.source_.interrupt();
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
    result_.add_figures(tally);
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
        reads_taken_ += batch->reads.size();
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
        queue_.wait_for_room(*batch, share_of(backend.limits().jobs));
        batch->job = timed(tally.stages.submit, [&] {
          return backend.submit(plan_, {&batch->reads, 0, batch->reads.size()}, 0);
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
        if (!printer) printer.emplace(aligner_, plan_, output_, writer_, diagnosis_);
        format_batch(*batch, results, *printer, tally);
        reads_done_ += batch->reads.size();
        queue_.retire(std::move(batch));
        tally.counts = printer->counts();
        time_printing(*printer, tally.stages, [&] { printer->end_batch(number); });
      }
    });
  }

  // Reads whose results found no room are searched again, as many at a time as will fit. Those
  // that found no arena go to the CPU.
  void format_batch(Batch& batch, SearchResults& results, BatchPrinter& printer, RunResult& tally) {
    StageSeconds& seconds = tally.stages;
    const auto collect = [&](std::unique_ptr<SearchJob> job) {
      job->wait();
      timed(seconds.collect, [&] { job->collect(results); });
    };
    collect(std::move(batch.job));
    // What the last search of each read said, from the first one that is not printed yet.
    std::deque<ReadResult> rest;
    for (ReadSpan reads{&batch.reads, 0, batch.reads.size()};;) {
      const std::span<const ReadResult> found = results.reads();
      const auto unfinished = std::ranges::find_if(found, [](const ReadResult& read) {
        return (read.flags & (ReadResult::kNoRoom | ReadResult::kNoArena)) != 0;
      });
      rest.insert(rest.begin(), unfinished, found.end());
      reads.count = static_cast<std::size_t>(unfinished - found.begin());
      time_printing(printer, seconds, [&] { printer.print(batch.number, reads, results); });
      if (rest.empty()) return;
      reads.first += reads.count;
      collect(search_again(reads, rest, tally));
    }
  }

  // Takes reads from the front of `rest`, and sets `reads.count` to their number.
  std::unique_ptr<SearchJob> search_again(ReadSpan& reads, std::deque<ReadResult>& rest,
                                          RunResult& tally) const {
    const auto lacks_arena = [&] { return (rest.front().flags & ReadResult::kNoArena) != 0; };
    if (lacks_arena()) {
      rest.pop_front();
      reads.count = 1;
      ++tally.reads_finished_on_cpu;
      return aligner_.last_resort.get()->submit(plan_, reads, kUnlimited);
    }
    Backend& backend = *aligner_.backend.get();
    const std::size_t most_words = backend.limits().result_words;
    std::size_t words = 0;
    reads.count = 0;
    do {
      words += rest.front().words;
      rest.pop_front();
      ++reads.count;
    } while (!rest.empty() && !lacks_arena() && words + rest.front().words <= most_words);
    return backend.submit(plan_, reads, words);
  }

  void write_batches(const OnProgress& on_progress) {
    double seconds = 0;
    writer_.run([&](const OutputPiece& piece) {
      timed(seconds, [&] { output_.write(piece); });
      if (!on_progress) return;
      on_progress(reads_done_, share_done(input_, reads_done_, reads_taken_, source_.progress()));
    });
    const std::lock_guard lock(result_mutex_);
    result_.stages.write += seconds;
  }

  const Aligner& aligner_;
  const InputOptions& input_;
  search::SearchPlan plan_;
  unsigned threads_;
  ReadSource source_;
  AlignmentOutput output_;
  Diagnosis diagnosis_;
  BatchQueue queue_;
  OrderedWriter writer_;
  std::atomic<std::uint64_t> reads_taken_ = 0;
  std::atomic<std::uint64_t> reads_done_ = 0;
  std::mutex result_mutex_;
  RunResult result_;
};

}  // namespace

RunResult align_sample(const Aligner& aligner, const AlignOptions& options,
                       const OnProgress& on_progress) {
  return Pipeline(aligner, options).run(on_progress);
}

}  // namespace gpualign
