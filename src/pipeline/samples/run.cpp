#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <optional>
#include <utility>

#include "base/standard_streams.hpp"
#include "base/system.hpp"
#include "io/output_file.hpp"
#include "pipeline/progress_bar.hpp"
#include "pipeline/samples/layout.hpp"
#include "pipeline/samples/record.hpp"
#include "pipeline/samples/samples.hpp"

namespace gpualign {
namespace samples {
namespace {

// A gzip stream costs least CPU time when one thread inflates it, and that feeds about two more
// that parse and format. Six such streams come near what one disk takes.
constexpr unsigned kThreadsPerSample = 3;
constexpr unsigned kMostSamplesAtOnce = 6;
// An empty record would make the next run search the whole folder for a killed job's files.
constexpr const char* kNoResult = "end\n";

enum class Fate { kAligned, kSkipped, kFailed, kNotStarted };
constexpr std::array<const char*, 4> kFateNames = {"aligned", "finished earlier", "failed",
                                                   "not started"};

struct Job {
  const Sample* sample;
  Fate fate = Fate::kNotStarted;
  std::uint64_t reads = 0;  // so far
  SummaryFigures figures = {};
  bool warned = false;
  double weight = 1;  // its part in the run's progress
  double share_done = 0;
};

std::string table(const std::vector<Job>& jobs) {
  const auto letters = [](const std::string& text) {  // of UTF-8
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  auto width = letters("sample");
  for (const Job& job : jobs) width = std::max(width, letters(job.sample->name));
  const auto line = [&](const std::string& name, const std::string& reads,
                        const std::string& share) {
    std::array<char, 64> figures{};
    std::snprintf(figures.data(), figures.size(), " %12s %8s", reads.c_str(), share.c_str());
    return "# " + name + std::string(width - letters(name), ' ') + figures.data();
  };
  std::string text = line("sample", "reads", "aligned") + '\n';
  for (const Job& job : jobs) {
    const bool finished = job.fate == Fate::kAligned || job.fate == Fate::kSkipped;
    text += line(job.sample->name, finished ? std::to_string(job.figures.reads) : "-",
                 job.figures.percent_aligned);
    if (job.fate != Fate::kAligned)
      text.append("  ").append(kFateNames[static_cast<int>(job.fate)]);
    text += job.warned ? "  (its log has warnings)\n" : "\n";
  }
  return text;
}

class SampleRunner {
 public:
  SampleRunner(const RunOptions& options, const SampleWork& work)
      : options_(options), layout_(options.samples.out_dir), work_(work), bar_(!options.quiet) {
    for (const FileStamp& file : work.index) index_files_.push_back(file.path);
  }

  SamplesOutcome run(const std::vector<Sample>& samples) && {
    std::vector<Job> jobs;
    jobs.reserve(samples.size());
    std::vector<Job*> pending;
    for (const Sample& sample : samples) {
      if (!skip(jobs.emplace_back(Job{&sample}))) pending.push_back(&jobs.back());
    }
    weigh(pending);

    const unsigned threads = std::max(1U, options_.threads);
    const auto at_once = static_cast<unsigned>(std::min<std::size_t>(
        pending.size(), std::clamp(threads / kThreadsPerSample, 1U, kMostSamplesAtOnce)));
    std::atomic<std::size_t> next = 0;
    parallel_for(at_once, at_once, [&](std::size_t slot) {
      const auto share = static_cast<unsigned>((threads + slot) / at_once);
      for (std::size_t index = next++; index < pending.size() && !stopped_; index = next++) {
        attempt(*pending[index], share);
      }
    });
    bar_.erase();
    print_outcome(jobs);
    return std::move(outcome_);
  }

 private:
  // The log has the figures of samples that earlier runs finished, too.
  void read_log(Job& job) const {
    std::ifstream log(layout_.log(job.sample->name));
    if (!log && errno == ENOMEM) throw std::bad_alloc();
    log.exceptions(std::ios::badbit);  // or getline would swallow a failed allocation
    for (std::string line; std::getline(log, line);) {
      work_.read_summary_line(line, job.figures);
      job.warned |= line.starts_with("# warning: ");
    }
  }

  // True if --resume finds the sample finished.
  bool skip(Job& job) const {
    if (!options_.samples.resume) return false;
    const Sample& sample = *job.sample;
    const std::string outputs = describe_outputs(layout_.outputs(sample));
    for (const RecordFormat format : {RecordFormat::k2, RecordFormat::k1}) {
      const std::optional<std::string> task = describe_task(sample.options, work_, format);
      if (!task || !record_holds(layout_.record(sample.name), *task + outputs)) continue;
      read_log(job);
      job.fate = Fate::kSkipped;
      return true;
    }
    return false;
  }

  // By the size of their files, unless -u cuts them all to one length.
  void weigh(const std::vector<Job*>& pending) {
    unfinished_ = pending.size();
    for (Job* job : pending) {
      if (options_.input.up_to == InputOptions().up_to) {
        const InputOptions& input = job->sample->options.input;
        for (const auto* files : {&input.reads, &input.mates}) {
          for (const FileStamp& file : stamp_files(*files))
            job->weight += static_cast<double>(file.bytes);
        }
      }
      total_weight_ += job->weight;
    }
  }

  void advance(Job& job, std::uint64_t reads, std::optional<double> share) {
    const std::lock_guard lock(mutex_);
    reads_done_ += reads - std::exchange(job.reads, reads);
    if (share) weight_done_ += job.weight * (*share - std::exchange(job.share_done, *share));
    bar_.update(
        reads_done_, weight_done_ / total_weight_,
        std::to_string(unfinished_) + (unfinished_ == 1 ? " sample" : " samples") + " to go, ");
  }

  void attempt(Job& job, unsigned threads) {
    // Made beforehand: memory may be what runs out.
    const std::string subject =
        (options_.output.bowtie2 ? "gpualign2: sample " : "gpualign: sample ") + job.sample->name;
    try {
      complete(job, threads);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      bar_.erase();
      const ExitStatus status = report_current_exception(subject);
      outcome_.status = std::max(outcome_.status, status);
      job.fate = Fate::kFailed;
      // After a fault the GPU's context is lost to every sample.
      if (status == ExitStatus::kGpuFault) stopped_ = true;
    }
    const std::lock_guard lock(mutex_);
    --unfinished_;
    weight_done_ += job.weight * (1 - job.share_done);
  }

  // The record is emptied first and filled last, so it never vouches for a mix of old and new.
  void complete(Job& job, unsigned threads) {
    const Sample& sample = *job.sample;
    const bool was_interrupted = record_is_empty(layout_.record(sample.name));
    const RecordLock record(layout_.record(sample.name));
    if (skip(job)) return;  // another job finished it meanwhile
    check_output_paths(sample.options, index_files_);
    const std::vector<std::string> outputs = layout_.outputs(sample);
    if (was_interrupted) std::ranges::for_each(outputs, remove_abandoned_temporaries);
    record.store("");
    // Taken before the reads are, so that a file that changes during the run is aligned again.
    const std::optional<std::string> task = describe_task(sample.options, work_);
    OutputFile log(layout_.log(sample.name));

    RunOptions options = sample.options;
    options.threads = threads;
    RunResult result;
    try {
      result = work_.align(options, [&](auto... done) { advance(job, done...); });
    } catch (const InputError&) {
      record.store(kNoResult);
      throw;
    }

    log.write(result.message_lines(false) + result.summary);
    log.commit();
    std::ranges::for_each(outputs, sync_to_disk);
    for (const std::string& folder : {options_.samples.out_dir, options_.stages.reports_dir})
      sync_to_disk(folder);
    record.store(task ? *task + describe_outputs(outputs) : kNoResult);

    advance(job, result.reads, 1);
    read_log(job);
    const std::string note = "# sample " + sample.name + ": " + std::to_string(job.figures.reads) +
                             " reads" + (job.warned ? "; its log has warnings" : "") + "\n";
    const std::lock_guard lock(mutex_);
    outcome_.total.add_figures(result);
    job.fate = Fate::kAligned;
    bar_.erase();
    if (!options_.quiet) std::fputs(note.c_str(), stderr);
  }

  void print_outcome(const std::vector<Job>& jobs) const {
    if (options_.quiet && outcome_.status == ExitStatus::kSuccess) return;
    std::string text;
    if (stamp_files(index_files_) != work_.index) {
      text =
          warning_line("the index changed during the run; --resume will align these samples again");
    }
    text += (options_.quiet ? "" : table(jobs)) + "# samples: ";
    for (std::size_t fate = 0; fate < kFateNames.size(); ++fate) {
      const auto count = std::ranges::count(jobs, static_cast<Fate>(fate), &Job::fate);
      if (fate > 0 && count == 0) continue;
      text += (fate > 0 ? ", " : "") + std::to_string(count) + ' ' + kFateNames[fate];
    }
    std::fprintf(stderr, "%s\n", text.c_str());
  }

  const RunOptions& options_;
  const Layout layout_;
  const SampleWork& work_;
  std::vector<std::string> index_files_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  // for all below
  SamplesOutcome outcome_;
  ProgressBar bar_;
  std::size_t unfinished_ = 0;
  std::uint64_t reads_done_ = 0;
  double weight_done_ = 0;
  double total_weight_ = 0;
};

}  // namespace
}  // namespace samples

void create_folders(const RunOptions& options) {
  for (const std::string& folder : folders_to_make(options)) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw OutputError("cannot create " + folder + ": " + error.message());
  }
}

SamplesOutcome run_samples(const RunOptions& options, const std::vector<Sample>& samples,
                           const SampleWork& work) {
  return samples::SampleRunner(options, work).run(samples);
}

}  // namespace gpualign
