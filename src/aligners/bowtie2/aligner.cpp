#include "aligners/bowtie2/aligner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>
#include <map>

#include "aligners/bowtie2/read_printer.hpp"
#include "base/standard_streams.hpp"

namespace gpualign::bowtie2 {
namespace {

// Each value exactly, and enumerations by their number.
template <typename... Values>
std::string listed(const Values&... values) {
  return fmt::to_string(fmt::join(std::array{static_cast<double>(values)...}, ","));
}

std::string listed_function(const LengthFunction& function) {
  return listed(function.term, function.constant, function.coefficient);
}

}  // namespace

class ReadAligner::Sample final : public SampleAligner {
 public:
  Sample(ReadAligner& aligner, const Outputs& outputs) : aligner_(aligner), outputs_(outputs) {}

  std::unique_ptr<AlignJob> submit(const ReadBatch& reads) override;

  void report(const ReadBatch& batch, SearchJob& job, BatchWriter& out, StageSeconds& seconds) {
    const AlignOptions& options = aligner_.options_;
    ReadPrinter printer(options, aligner_.packer_, outputs_, out);
    Summary summary;
    std::string warnings;
    for (std::size_t read = 0; read < batch.size(); ++read) {
      const Result* result = timed(seconds.collect, [&] { return &job.next_result(); });
      timed(seconds.format, [&] {
        const Mates mates = mates_of(batch, read);
        if (!options.silent)
          add_warnings(mates, options.search.settings, aligner_.packer_, warnings);
        printer.print(*result, mates);
        summary.count(*result);
      });
    }
    const std::lock_guard lock(aligner_.mutex_);
    summary_ += summary;
    warn_in_order(out.batch, std::move(warnings));
  }

  void finish(const ReadSource& /*source*/, RunResult& result) override {
    // A batch of which trimming left nothing is never reported, and holds up those after it.
    for (const auto& [batch, lines] : early_warnings_) warn(lines);
    result.summary = log_ + summary_.text(aligner_.options_.search.settings.pairs);
    const std::lock_guard lock(aligner_.mutex_);
    aligner_.summary_ += summary_;
  }

 private:
  void warn_in_order(std::uint64_t batch, std::string lines) {
    early_warnings_.emplace(batch, std::move(lines));
    while (const auto next = early_warnings_.extract(next_batch_)) {
      ++next_batch_;
      warn(next.mapped());
    }
  }

  void warn(const std::string& lines) {
    if (aligner_.options_.samples.sheet_path.empty()) {
      tell(lines);
    } else {
      log_ += lines;
    }
  }

  ReadAligner& aligner_;
  const Outputs& outputs_;
  Summary summary_;
  std::map<std::uint64_t, std::string> early_warnings_;  // by batch
  std::uint64_t next_batch_ = 0;
  std::string log_;  // of a sheet's sample
};

class ReadAligner::Job final : public AlignJob {
 public:
  Job(Sample& sample, const ReadBatch& reads, std::unique_ptr<SearchJob> search)
      : sample_(sample), reads_(reads), search_(std::move(search)) {}

  void report(BatchWriter& out, StageSeconds& seconds) override {
    sample_.report(reads_, *search_, out, seconds);
  }

 private:
  Sample& sample_;
  const ReadBatch& reads_;
  std::unique_ptr<SearchJob> search_;
};

std::unique_ptr<AlignJob> ReadAligner::Sample::submit(const ReadBatch& reads) {
  PackedReads packed;
  packed.starts.reserve(reads.size());
  packed.words.reserve(reads.memory_bytes() / sizeof(u32));
  for (std::size_t read = 0; read < reads.size(); ++read) {
    const Mates mates = mates_of(reads, read);
    aligner_.packer_.append(mates[0], mates[1], packed);
  }
  return std::make_unique<Job>(*this, reads, aligner_.backend_->submit(std::move(packed)));
}

IndexLocation ReadAligner::locate_index() const {
  return locate_bowtie2_index(options_.index_prefix, options_.large_index);
}

std::uint64_t ReadAligner::effort() const {
  return options_.search.settings.printed > 10 ? 20 : 2;
}

// The options are taken apart by position, so that a new one stops the build until it is listed.
// Stored sample records hold these names.
gpualign::Settings ReadAligner::settings() const {
  const auto& [search, min_score, max_ns, seed_interval, max_mismatch_penalty, min_mismatch_penalty,
               ignore_qualities, drops_failed_qseq, random_seed, warnings] = options_.search;
  const auto& [scoring, pairs, effort, reporting, full_list, printed, seed_length, seed_mismatches,
               seed_store_pages, padding, forward_strand, reverse_strand, exact_stage,
               one_mismatch_stage, grow_seeds, try_ungapped, raise_floors] = search;
  const auto& [local, bonus, n_penalty, deletion, insertion, gap_barrier, long_read_from,
               always_wide] = scoring;
  const auto& [orientation, min_fragment, max_fragment, mixed, discordant, dovetail, contain,
               overlap] = pairs;
  const auto& [rows, fills, ungapped, streak, mate_streak, rounds, reseed_rows] = effort;
  const auto& [tells_matches, tlen_counts_clips, omits_secondary_bases, appends_comment, shows_work,
               tags, read_group] = options_.records;
  return {
      {"aligner", "bowtie2"},
      {"score-min", listed_function(min_score)},
      {"n-ceil", listed_function(max_ns)},
      {"seedival", listed_function(seed_interval)},
      {"mismatches", listed(max_mismatch_penalty, min_mismatch_penalty, ignore_qualities)},
      {"scoring", listed(local, bonus, n_penalty, deletion.first, deletion.further, insertion.first,
                         insertion.further, gap_barrier, long_read_from, always_wide, padding)},
      {"pairs", listed(orientation, min_fragment, max_fragment, mixed, discordant, dovetail,
                       contain, overlap)},
      {"effort", listed(rows, fills, ungapped, streak, mate_streak, rounds, reseed_rows)},
      {"reporting", listed(reporting, full_list, printed, random_seed, drops_failed_qseq)},
      {"seeds",
       listed(seed_length, seed_mismatches, seed_store_pages, forward_strand, reverse_strand)},
      {"stages", listed(exact_stage, one_mismatch_stage, grow_seeds, try_ungapped, raise_floors)},
      {"records", listed(tells_matches, tlen_counts_clips, omits_secondary_bases, appends_comment,
                         shows_work)},
      {"tags", fmt::to_string(fmt::join(tags, ","))}};
}

void ReadAligner::read_summary_line(const std::string& line, SummaryFigures& figures) const {
  if (line.ends_with(" reads; of these:")) {
    figures.reads = std::strtoull(line.c_str(), nullptr, 10);
  } else if (line.ends_with("% overall alignment rate")) {
    figures.percent_aligned = line.substr(0, line.find(' '));
  }
}

void ReadAligner::load(const IndexImage& index, const Cards& cards, std::uint64_t expected_reads) {
  const Stopwatch clock;
  const BackendSetup setup{index, options_.search.settings, options_.threads, expected_reads};
  backend_ = cards.empty() ? make_cpu_backend(setup) : make_gpu_backend(setup, cards);
  if (!options_.print_times) return;
  // The index's files load together, so the forward index stands for all of them.
  const bool bowtie2_loads_mirror =
      setup.settings.one_mismatch_stage || setup.settings.seed_mismatches > 0;
  tell(time_line("Time loading reference", 0) +
       time_line("Time loading forward index", clock.seconds()) +
       (bowtie2_loads_mirror ? time_line("Time loading mirror index", 0) : ""));
}

std::unique_ptr<SampleAligner> ReadAligner::begin_sample(const InputOptions& /*input*/,
                                                         const Outputs& outputs) {
  return std::make_unique<Sample>(*this, outputs);
}

void ReadAligner::add_stats(RunStats& stats) const {
  stats.devices = backend_->stats();
  stats.reads_finished_on_cpu = backend_->reads_left_to_cpu();
  stats.counts = {{"reads", stats.result.reads},
                  {"single_unaligned", summary_.unpaired[0]},
                  {"single_once", summary_.unpaired[1]},
                  {"single_more", summary_.unpaired[2]},
                  {"concordant_once", summary_.concordant[1]},
                  {"concordant_more", summary_.concordant[2]},
                  {"discordant", summary_.discordant},
                  {"mates_unaligned", summary_.mates[0]},
                  {"mates_once", summary_.mates[1]},
                  {"mates_more", summary_.mates[2]}};
}

}  // namespace gpualign::bowtie2
