// gpualign: joins Bowtie 1's command line and aligner to the pipeline.
#include "aligners/bowtie1/aligner.hpp"
#include "aligners/bowtie1/command.hpp"
#include "base/standard_streams.hpp"
#include "io/output_file.hpp"
#include "pipeline/check.hpp"
#include "pipeline/run.hpp"

int main(int argc, char** argv) {
  using namespace gpualign;
  using bowtie1::AlignCommand;
  return run_program("gpualign", [&] {
    install_signal_cleanup();
    const AlignCommand command = bowtie1::parse_align_command(argc, argv);
    if (command.action == AlignCommand::Action::kListDevices) list_devices();
    if (command.action != AlignCommand::Action::kAlign) return 0;
    for (const std::string& warning : command.warnings) tell(warning_line(warning));

    const bowtie1::AlignOptions& options = command.options;
    if (options.check) {
      check_run(options, bowtie1::ReadAligner(options));
      return 0;
    }
    const RunStats stats = run_aligner(options, std::make_unique<bowtie1::ReadAligner>(options));
    tell(stats.result.message_lines(options.quiet));
    if (options.print_times && options.samples.sheet_path.empty())
      tell(bowtie1::times_before_summary(stats, options));
    tell(stats.result.summary);
    if (options.print_times) tell(times_after_summary(stats));
    return static_cast<int>(stats.status);
  });
}
