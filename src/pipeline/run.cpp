#include "pipeline/run.hpp"

#include <fstream>

#include "base/standard_streams.hpp"
#include "io/output_file.hpp"
#include "pipeline/device_choice.hpp"
#include "pipeline/pipeline.hpp"

namespace gpualign {

namespace {

// Joins the columns that the samples have stored, in this run or an earlier one.
void write_count_table(const RunOptions& options, const std::vector<Sample>& samples,
                       const RunStages& stages, ExitStatus status) {
  if (status != ExitStatus::kSuccess) {
    return tell(
        warning_line(options.stages.counts_path + " was not written, as it needs every sample"));
  }
  std::vector<counting::Column> columns;
  for (const Sample& sample : samples) {
    const std::string& path = sample.options.stages.counts_path;
    std::ifstream file(path, std::ios::binary);
    if (!file && errno == ENOMEM) throw std::bad_alloc();
    auto counts =
        stages.count_table().restore(std::string(std::istreambuf_iterator<char>(file), {}));
    refuse_if(!counts, path + " is damaged; remove it, and --resume will count that sample again");
    columns.push_back({sample.name, std::move(*counts)});
  }
  PendingFiles files;
  stages.add_count_table(columns, files);
  files.commit();
}

}  // namespace

RunStats run_aligner(const RunOptions& options, std::unique_ptr<Aligner> given) {
  const Stopwatch clock;
  const bool many = !options.samples.sheet_path.empty();
  const std::vector<Sample> samples = many ? plan_samples(options) : std::vector<Sample>();
  const IndexLocation location = given->locate_index();
  create_folders(options);
  check_output_paths(options, location.all_paths());
  const bool paired = may_hold_pairs(options, samples);
  const std::vector<FileStamp> index_stamps = stamp_files(location.all_paths());
  const std::vector<FileStamp> stage_stamps = stamp_files(stage_input_paths(options));
  const IndexFiles index = open_index(location, given->index_needs(paired));
  const IndexImage image(index);
  const std::unique_ptr<Aligner> aligner = std::move(given);  // ends before the index does

  // The index loads while the first reads are read.
  RunStats stats;
  const DeviceChoice choice(options, samples, image.bytes(), aligner->effort());
  RunStages stages(options, index.references);
  const auto load = [&] {
    choice.start([&](const Cards& cards) {
      aligner->load(image, cards, choice.expected_reads());
      stages.use_cards(cards);
    });
    stats.index_seconds = clock.seconds();
  };
  const RunContext run{.aligner = *aligner,
                       .stages = stages,
                       .references = index.references,
                       .index_loaded = std::async(std::launch::async, load).share(),
                       .threads = options.threads,
                       .batch_reads = choice.batch_reads(),
                       .read_ahead_batches = choice.read_ahead_batches(paired)};
  stages.start(run.index_loaded, choice.spare_host_bytes());
  if (!options.stages.counts_path.empty()) stages.count_table().check_pairing(paired);
  if (many) {
    run.index_loaded.get();  // a bad index fails the run, not each sample
    const SamplesOutcome outcome = run_samples(
        options, samples,
        {.index = index_stamps,
         .stage_inputs = stage_stamps,
         .settings = aligner->settings(),
         .align = std::bind_front(align_sample, std::cref(run)),
         .read_summary_line = std::bind_front(&Aligner::read_summary_line, aligner.get())});
    stats.result = outcome.total;
    stats.status = outcome.status;
    if (!options.stages.counts_path.empty() && !options.samples.part)
      write_count_table(options, samples, stages, outcome.status);
  } else {
    ProgressBar bar(!options.quiet);
    stats.result = align_sample(run, options, [&](auto... done) { bar.update(done...); });
  }

  aligner->add_stats(stats);
  stats.threads = options.threads;
  stats.kernel_ms = options.device.kernel_ms;
  stats.total_seconds = clock.seconds();
  if (!options.stats_path.empty()) {
    OutputFile file(options.stats_path);
    file.write(stats_json(stats));
    file.commit();
  }
  return stats;
}

void list_devices() {
  std::string text;
  try {
    for (const GpuInfo& gpu : list_gpus()) {
      const std::string watchdog = gpu.watchdog ? "watchdog on" : "watchdog off";
      text += std::to_string(gpu.ordinal) + "\t" + gpu.name + "\t" + format_bytes(gpu.free_bytes) +
              " free of " + format_bytes(gpu.total_bytes) + "\t" +
              (gpu.obstacle.empty() ? watchdog : "unusable: " + gpu.obstacle) + "\n";
    }
  } catch (const GpuError& error) {
    tell(std::string("# no GPU: ") + error.what() + "\n");
  }
  print_output(text + "cpu\t" + std::to_string(usable_cores()) + " cores\t" +
               format_bytes(usable_memory_bytes()) + "\n");
}

}  // namespace gpualign
