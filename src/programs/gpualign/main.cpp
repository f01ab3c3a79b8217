// gpualign: reads the command line, opens the index, and runs the pipeline on each sample.
#include <algorithm>
#include <cstdio>
#include <optional>

#include "app/backend_choice.hpp"
#include "gpualign/align_command.hpp"
#include "gpualign/devices.hpp"
#include "gpualign/error.hpp"
#include "gpualign/output.hpp"
#include "gpualign/output_file.hpp"
#include "gpualign/pipeline.hpp"
#include "gpualign/report.hpp"
#include "gpualign/system.hpp"

namespace gpualign {
namespace {

// Output is in input order, so the GPU can stay busy past a slow read only if millions of later
// ones are in flight.
constexpr std::uint64_t kGpuReadAheadBatches = 256;
constexpr std::uint64_t kBatchBytesPerMate = std::uint64_t{6} << 20;

void tell(const std::string& lines) {
  std::fputs(lines.c_str(), stderr);
}

int list_devices() {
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
  OutputFile out("");
  out.write(text + "cpu\t" + std::to_string(usable_cores()) + " cores\t" +
            format_bytes(usable_memory_bytes()) + "\n");
  out.commit();
  return 0;
}

std::size_t read_ahead_batches(const AlignOptions& options, bool paired, bool on_gpu) {
  if (!on_gpu) return std::size_t{4} * options.threads;
  const std::uint64_t affordable =
      usable_memory_bytes() / 3 / (kBatchBytesPerMate * (paired ? 2 : 1));
  return std::min(kGpuReadAheadBatches, affordable);
}

int align(const AlignOptions& options) {
  const Stopwatch clock;
  const bool many = !options.samples.sheet_path.empty();
  const std::vector<Sample> samples = many ? plan_samples(options) : std::vector<Sample>();
  const IndexLocation location = locate_index(options.index_prefix, options.large_index);
  if (many) create_out_dir(options);
  check_output_paths(options, location.all_paths());
  const bool paired =
      options.input.may_hold_pairs() || std::ranges::any_of(samples, [](const Sample& sample) {
        return sample.options.input.may_hold_pairs();
      });
  const std::vector<FileStamp> index_stamps = stamp_files(location.all_paths());
  const IndexFiles index = open_index(
      location, {.mirror = options.search.seeded || options.search.mismatches > 0, .text = paired});
  const IndexImage image(index);

  // The index loads while the first reads are read.
  RunStats stats;
  const BackendChoice choice(options, samples, image);
  const auto start_backend = [&] {
    std::unique_ptr<Backend> backend = choice.start();
    stats.index_seconds = clock.seconds();
    return backend;
  };
  const Aligner aligner{
      .index = index,
      .fragments = image.fragments(),
      .backend = std::async(std::launch::async, start_backend).share(),
      .last_resort = std::async(std::launch::deferred, [&] { return choice.start_cpu(0); }).share(),
      .threads = options.threads,
      .batch_reads = choice.batch_reads(),
      .read_ahead_batches = read_ahead_batches(options, paired, choice.expects_gpu())};

  ExitStatus status = ExitStatus::kSuccess;
  if (many) {
    aligner.backend.get();  // a bad index fails the run, not each sample
    const SamplesOutcome outcome = run_samples(options, samples, index_stamps,
                                               std::bind_front(align_sample, std::cref(aligner)));
    stats.result = outcome.total;
    status = outcome.status;
  } else {
    ProgressBar bar(!options.quiet);
    stats.result = align_sample(aligner, options, [&](auto... done) { bar.update(done...); });
  }

  stats.devices = aligner.backend.get()->stats();
  stats.threads = options.threads;
  stats.total_seconds = clock.seconds();
  if (!options.stats_path.empty()) {
    OutputFile file(options.stats_path);
    file.write(stats_json(stats));
    file.commit();
  }
  if (!many) {
    tell(warnings_text(stats.result, options));
    if (options.print_times) tell(times_before_summary(stats, options));
    tell(summary_text(stats.result, options.search));
  }
  if (options.print_times) tell(times_after_summary(stats));
  return static_cast<int>(status);
}

}  // namespace
}  // namespace gpualign

int main(int argc, char** argv) {
  using namespace gpualign;
  return run_program("gpualign", [&] {
    install_signal_cleanup();
    const AlignCommand command = parse_align_command(argc, argv);
    if (command.action == AlignCommand::Action::kDone) return 0;
    if (command.action == AlignCommand::Action::kListDevices) return list_devices();
    for (const std::string& warning : command.warnings) tell(warning_line(warning));
    return align(command.options);
  });
}
