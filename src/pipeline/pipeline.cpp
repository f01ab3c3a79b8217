// One sample's run:
//
//   reader -> workers: trim, parse, submit -> aligner -> workers: format -> sinks, in order
//
// Each arrow is bounded, so memory does not grow with the number of reads.
#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "pipeline/batch_queue.hpp"

namespace gpualign {
namespace {

class Pipeline {
 public:
  Pipeline(const RunContext& run, const RunOptions& options)
      : run_(run),
        input_(options.input),
        threads_(options.threads),
        source_(options.input, run.batch_reads, options.threads),
        stages_(run.stages, options),
        outputs_(options.input, options.output, run.references, options.threads,
                 run.stages.compressor(), stages_.sink_maker()),
        aligner_(run.aligner.begin_sample(options.input, outputs_)),
        queue_(share_of(run.read_ahead_batches)) {}

  RunResult run(const OnProgress& on_progress) {
    {
      const std::jthread reader([this] { read_batches(); });
      const StopStages stop{*this};
      write_batches(on_progress);
    }
    run_.index_loaded.get();  // a bad index is an error even without reads
    result_.warnings = source_.warnings();
    if (input_.skip > 0 && result_.reads == 0) result_.warnings.emplace_back("-s left no reads");
    result_.alerts = source_.alerts();
    aligner_->finish(source_, result_);
    timed(result_.stages.write, [&] { outputs_.finish(); });
    result_.output_bytes = outputs_.bytes_written();
    std::ranges::move(outputs_.warnings(), std::back_inserter(result_.warnings));
    stages_.finish(source_, result_);
    stages_.commit();
    timed(result_.stages.write, [&] { outputs_.commit(); });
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
    return std::max<std::size_t>(2, limit * threads_ / run_.threads);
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
        reads_taken_ += batch->reads_cut = batch->reads.size();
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
        run_.index_loaded.get();
        queue_.wait_for_room(*batch, share_of(run_.aligner.job_limit()));
        if (batch->reads.size() > 0) {
          batch->job = timed(tally.stages.submit, [&] { return aligner_->submit(batch->reads); });
        }
        queue_.mark_submitted(*batch);
      }
    });
  }

  void format_batches() {
    run_stage([&](std::uint64_t& number, RunResult& tally) {
      BatchWriter out(outputs_, writer_, tally.stages);
      while (std::unique_ptr<Batch> batch = queue_.next_to_format()) {
        out.batch = number = batch->number;
        if (batch->job) std::exchange(batch->job, nullptr)->report(out, tally.stages);
        tally.reads += batch->reads.size();
        reads_done_ += batch->reads_cut;
        queue_.retire(std::move(batch));
        timed(tally.stages.format, [&] { out.flush(true); });
      }
    });
  }

  void write_batches(const OnProgress& on_progress) {
    double seconds = 0;
    writer_.run([&](OutputPiece& piece) {
      timed(seconds, [&] { outputs_.write(piece); });
      if (!on_progress) return;
      on_progress(reads_done_, share_done(input_, reads_done_, reads_taken_, source_.progress()));
    });
    const std::lock_guard lock(result_mutex_);
    result_.stages.write += seconds;
  }

  const RunContext& run_;
  const InputOptions& input_;
  unsigned threads_;
  ReadSource source_;
  SampleStages stages_;
  Outputs outputs_;
  std::unique_ptr<SampleAligner> aligner_;
  BatchQueue queue_;
  OrderedWriter writer_;
  std::atomic<std::uint64_t> reads_taken_ = 0;
  std::atomic<std::uint64_t> reads_done_ = 0;
  std::mutex result_mutex_;
  RunResult result_;
};

}  // namespace

RunResult align_sample(const RunContext& run, const RunOptions& options,
                       const OnProgress& on_progress) {
  return Pipeline(run, options).run(on_progress);
}

}  // namespace gpualign
