#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <optional>

#include "gpualign/output.hpp"
#include "gpualign/output_file.hpp"
#include "gpualign/report.hpp"
#include "gpualign/samples.hpp"
#include "gpualign/system.hpp"
#include "samples/layout.hpp"
#include "samples/record.hpp"

namespace gpualign {
namespace samples {
namespace {

// A gzip stream costs least CPU time when one thread inflates it, and that feeds about two more
// that parse and format. Six such streams come near what one disk takes.
constexpr unsigned kThreadsPerSample = 3;
constexpr unsigned kMostSamplesAtOnce = 6;

class SampleRunner {
 public:
  SampleRunner(const AlignOptions& options, const std::vector<std::string>& index_files,
               const AlignSample& align)
      : options_(options),
        layout_(options.samples.out_dir),
        index_files_(index_files),
        align_(align) {}

  SamplesOutcome run(const std::vector<Sample>& samples) && {
    std::vector<const Sample*> pending;
    for (const Sample& sample : samples) {
      if (!may_skip(sample)) pending.push_back(&sample);
    }
    skipped_ = samples.size() - pending.size();

    const unsigned threads = std::max(1U, options_.threads);
    const auto lanes = static_cast<unsigned>(std::min<std::size_t>(
        pending.size(), std::clamp(threads / kThreadsPerSample, 1U, kMostSamplesAtOnce)));
    std::atomic<std::size_t> next = 0;
    parallel_for(lanes, lanes, [&](std::size_t lane) {
      const auto share = static_cast<unsigned>((threads + lane) / lanes);
      for (std::size_t index = next++; index < pending.size() && !stopped_; index = next++) {
        attempt(*pending[index], share);
      }
    });
    print_tally(samples.size());
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] bool may_skip(const Sample& sample) const {
    if (!options_.samples.resume) return false;
    const std::optional<std::string> task = describe_task(sample.options, index_files_);
    return task && record_holds(layout_.record(sample.name),
                                *task + describe_outputs(layout_.outputs(sample)));
  }

  void attempt(const Sample& sample, unsigned threads) {
    // Made beforehand: memory may be what runs out.
    const std::string subject = "gpualign: sample " + sample.name;
    try {
      complete(sample, threads);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      const ExitStatus status = report_current_exception(subject);
      outcome_.status = std::max(outcome_.status, status);
      ++failed_;
      // After a fault the GPU's context is lost to every sample.
      if (status == ExitStatus::kGpuFault) stopped_ = true;
    }
  }

  // The record is emptied first and filled last, so it never vouches for a mix of old and new.
  void complete(const Sample& sample, unsigned threads) {
    const bool was_interrupted = record_is_empty(layout_.record(sample.name));
    const RecordLock record(layout_.record(sample.name));
    if (may_skip(sample)) {  // another job finished it meanwhile
      ++skipped_;
      return;
    }
    check_output_paths(sample.options, index_files_);
    if (was_interrupted) {
      for (const std::string& path : layout_.outputs(sample)) remove_abandoned_temporaries(path);
    }
    record.store("");
    // Taken before the reads are, so that a file that changes during the run is aligned again.
    const std::optional<std::string> task = describe_task(sample.options, index_files_);
    OutputFile log(layout_.log(sample.name));

    AlignOptions options = sample.options;
    options.threads = threads;
    const RunResult result = align_(options);

    options.quiet = false;
    const std::string warnings = warnings_text(result, options);
    log.write(warnings + summary_text(result, options.search));
    log.commit();
    if (task) record.store(*task + describe_outputs(layout_.outputs(sample)));

    const std::string note = "# sample " + sample.name + ": " +
                             std::to_string(result.counts.reads) + " reads" +
                             (warnings.empty() ? "" : "; its log has warnings") + "\n";
    const std::lock_guard lock(mutex_);
    outcome_.total.add_figures(result);
    ++aligned_;
    if (!options_.quiet) std::fputs(note.c_str(), stderr);
  }

  void print_tally(std::size_t count) const {
    if (options_.quiet && failed_ == 0) return;
    std::string text = "# samples: " + std::to_string(aligned_) + " aligned";
    const auto mention = [&](std::size_t number, const char* fate) {
      if (number > 0) text += ", " + std::to_string(number) + fate;
    };
    mention(skipped_, " finished earlier");
    mention(failed_, " failed");
    mention(count - aligned_ - skipped_ - failed_, " not started");
    std::fprintf(stderr, "%s\n", text.c_str());
  }

  const AlignOptions& options_;
  const Layout layout_;
  const std::vector<std::string>& index_files_;
  const AlignSample& align_;
  std::atomic<bool> stopped_ = false;
  std::atomic<std::size_t> skipped_ = 0;
  std::mutex mutex_;  // for all below
  SamplesOutcome outcome_;
  std::size_t aligned_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace
}  // namespace samples

void create_out_dir(const AlignOptions& options) {
  samples::Layout(options.samples.out_dir).create_folders();
}

SamplesOutcome run_samples(const AlignOptions& options, const std::vector<Sample>& samples,
                           const std::vector<std::string>& index_files, const AlignSample& align) {
  return samples::SampleRunner(options, index_files, align).run(samples);
}

}  // namespace gpualign
