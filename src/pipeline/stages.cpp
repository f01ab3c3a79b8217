#include "pipeline/stages.hpp"

#include <algorithm>
#include <filesystem>

#include "cuda/deflate/gpu_block_compressor.hpp"
#include "cuda/sorting/gpu_key_sorter.hpp"
#include "reads/trim_stage.hpp"
#include "trimming/report.hpp"

namespace gpualign {
namespace {

// The CPU is through with less before the card has had its turn, and a header need not wait for it.
constexpr std::size_t kLeastGpuBytes = 2 * kBgzfPlainBytes;

class StagedSink final : public records::Sink {
 public:
  explicit StagedSink(sorting::RecordSink& sink) : sink_(sink) {}

  void prepare(records::Part& part) override {
    sink_.prepare(part.plain, part.number, piece_of(part));
  }
  void write(records::Part& part) override { sink_.write(piece_of(part)); }
  void finish() override { sink_.finish(); }
  void commit() override { sink_.commit(); }
  [[nodiscard]] std::uint64_t bytes_written() const override { return sink_.bytes_written(); }

 private:
  struct Prepared final : records::Part::Prepared {
    [[nodiscard]] std::size_t size() const override { return piece.size(); }
    sorting::PreparedPiece piece;
  };

  static sorting::PreparedPiece& piece_of(records::Part& part) {
    if (!part.prepared) part.prepared = std::make_unique<Prepared>();
    return static_cast<Prepared&>(*part.prepared).piece;
  }

  sorting::RecordSink& sink_;
};

bool compresses(const OutputOptions& output) {
  const auto names = {output.path, output.aligned_path, output.unaligned_path,
                      output.over_limit_path};
  return output.format == OutputFormat::kBam ||
         std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".gz"); });
}

// Beside the output, since /tmp is often small or held in memory.
std::string temporary_folder_for(const RunOptions& options) {
  if (!options.stages.temporary_folder.empty()) return options.stages.temporary_folder;
  for (const std::string& path : {options.output.path, options.stages.counts_path}) {
    const std::filesystem::path file = replaced_file(path);
    if (!file.empty()) return file.has_parent_path() ? file.parent_path() : ".";
  }
  const char* const scratch = std::getenv("TMPDIR");
  return scratch != nullptr && *scratch != '\0' ? scratch : "/tmp";
}

sorting::SinkOptions::Format sink_format(const RunOptions& options) {
  using Format = sorting::SinkOptions::Format;
  if (!options.stages.writes_alignments) return Format::kNone;
  if (options.output.format == OutputFormat::kBam) return Format::kBam;
  return options.output.path.ends_with(".gz") ? Format::kBgzfSam : Format::kSam;
}

}  // namespace

void PendingFiles::add(const std::string& path, std::string_view text) {
  if (path.empty()) return;
  ByteBuffer blocks;
  if (path.ends_with(".gz")) {
    make_cpu_block_compressor(-1)->compress(text, blocks);
    blocks.append(kBgzfEndMarker);
  }
  files_.emplace_back(path).write(blocks.empty() ? text : blocks.view());
  files_.back().finish();
}

void PendingFiles::commit() {
  for (OutputFile& file : files_) file.commit();
}

RunStages::RunStages(const RunOptions& options, std::span<const Reference> references)
    : options_(options),
      references_(references),
      cpu_compressor_(make_cpu_block_compressor(options.output.compression_level)) {}

void RunStages::use_cards(const Cards& cards) {
  card_ = cards.empty() ? nullptr : cards.back();
  key_sorter_ = card_ && options_.stages.sort ? cuda::make_gpu_key_sorter(*card_)
                                              : sorting::make_cpu_key_sorter();
  if (card_ && compresses(options_.output) && options_.output.compression_level < 0) {
    gpu_compressor_ = cuda::make_gpu_block_compressor(*card_);
  }
}

void RunStages::start(std::shared_future<void> index_loaded, std::uint64_t memory_bytes) {
  index_loaded_ = std::move(index_loaded);
  // Reads that wait for the aligner may take another third.
  sort_memory_bytes_ = options_.stages.sort_memory_bytes.value_or(memory_bytes / 3);
  if (options_.stages.counts_path.empty()) return;
  std::vector<std::string> names;
  names.reserve(references_.size());
  for (const Reference& reference : references_) names.push_back(reference.name);
  if (options_.stages.features) {
    count_table_.emplace(names, *options_.stages.features, options_.threads);
  } else {
    count_table_.emplace(names);
  }
}

std::vector<std::uint32_t> RunStages::compress(std::string_view plain, ByteBuffer& out) {
  if (plain.size() < kLeastGpuBytes) return cpu_compressor_->compress(plain, out);
  index_loaded_.get();
  return (gpu_compressor_ ? gpu_compressor_ : cpu_compressor_)->compress(plain, out);
}

void RunStages::sort(const sorting::SortInput& input, std::span<const char*> sorted,
                     unsigned threads) {
  index_loaded_.get();
  key_sorter_->sort(input, sorted, threads);
}

void RunStages::add_count_table(std::span<const counting::Column> columns,
                                PendingFiles& files) const {
  const StagePaths paths(options_);
  const std::string summary = counting::CountTable::summary_text(columns);
  files.add(paths.counts_report, summary);
  files.add(paths.counts_summary, summary);
  files.add(paths.counts, count_table_->table_text(columns));
}

SampleStages::SampleStages(RunStages& run, const RunOptions& options)
    : run_(run), options_(options) {
  if (!options.stages.any()) return;
  temporary_folder_ = temporary_folder_for(options);
  if (options.stages.counts_path.empty()) return;
  counter_.emplace(run.count_table(),
                   counting::MateSettings{options.stages.sort, temporary_folder_});
}

Outputs::MakeSink SampleStages::sink_maker() {
  if (!options_.stages.any()) return {};
  return [this](std::string header_text, const records::ReferenceNames& names,
                std::span<const Reference> references) {
    sorting::Header header{std::move(header_text), {}};
    for (std::size_t i = 0; i < references.size(); ++i)
      header.references.push_back({std::string(names[i]), references[i].length});
    const StageOptions& stages = options_.stages;
    regions_miss_ = stages.filter && stages.filter->regions &&
                    std::ranges::none_of(header.references, [&](const auto& reference) {
                      return stages.filter->regions->contains(reference.name);
                    });
    sorting::SinkOptions sink{.path = options_.output.path,
                              .format = sink_format(options_),
                              .sort = stages.sort,
                              .duplicates = stages.duplicates,
                              .filter = stages.filter,
                              .memory_bytes = run_.sort_memory_bytes(options_.threads),
                              .temporary_folder = temporary_folder_,
                              .threads = options_.threads,
                              .on_records = {}};
    if (counter_) sink.on_records = std::bind_front(&counting::Counter::add, &*counter_);
    return std::make_unique<StagedSink>(
        records_.emplace(std::move(sink), std::move(header), run_.compressor(), run_.key_sorter()));
  };
}

void SampleStages::finish(const ReadSource& source, RunResult& result) {
  const StagePaths paths(options_);
  if (const reads::TrimStage* const stage = source.trimming()) {
    const InputOptions& input = options_.input;
    if (!stage->choice().empty()) result.notes.push_back(stage->choice());
    result.notes.push_back(trimming::summary(stage->statistics(), input.may_hold_pairs()));
    if (!paths.trimming.empty()) {
      std::vector<std::string> files = {input.reads.front()};
      if (input.may_hold_pairs())
        files.push_back((input.mates.empty() ? input.reads : input.mates).front());
      // A sample may have many files, and share their names with another.
      if (!options_.stages.sample_name.empty()) std::ranges::fill(files, "");
      files_.add(paths.trimming,
                 trimming::json_report(stage->options(), stage->statistics(), files));
    }
  }
  if (!records_) return;
  const sorting::SortStats& sort = records_->stats();
  result.stages.sort = sort.sort_seconds;
  result.stages.mark = sort.mark_seconds;
  result.stages.write_sorted = sort.write_seconds;
  result.stages.write -= sort.sort_seconds + sort.mark_seconds + sort.write_seconds;
  result.spilled_runs = sort.spilled_runs;

  if (regions_miss_)
    result.warnings.emplace_back(
        "no region of --filter's -L lies on a reference of the index; are they named alike?");
  if (counter_) {
    const counting::Column column{paths.label, counter_->finish()};
    if (const std::string& warning = run_.count_table().warning(); !warning.empty())
      result.warnings.push_back(warning);
    if (options_.stages.sample_name.empty()) {
      run_.add_count_table({&column, 1}, files_);
    } else {
      files_.add(paths.counts, run_.count_table().store(column.counts));
    }
  }
  if (options_.stages.reports_dir.empty()) return;
  // Not removed, since the real tool may have written it for these very reads.
  for (const std::string& path : paths.of_absent_stages) {
    if (std::error_code absent; std::filesystem::exists(path, absent))
      result.warnings.push_back(path + " is not from this run; remove it if it is out of date");
  }
  files_.add(paths.alignment, result.message_lines(false) + result.summary);
  files_.add(paths.flagstat, records_->flagstat_text());
  files_.add(paths.idxstats, records_->idxstats_text());
  files_.add(paths.duplicates, sort.duplicates.json());
}

void SampleStages::commit() {
  files_.commit();
  // Readers would take the index of the file that is being replaced for the new one's.
  const std::string& path = options_.output.path;
  if (options_.stages.sort || path.empty()) return;
  std::error_code absent;
  for (const char* ending : {".bai", ".csi"}) std::filesystem::remove(path + ending, absent);
}

}  // namespace gpualign
