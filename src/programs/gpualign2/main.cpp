// gpualign2: joins Bowtie 2's command line and aligner to the pipeline.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "aligners/bowtie2/aligner.hpp"
#include "aligners/bowtie2/command.hpp"
#include "base/standard_streams.hpp"
#include "io/file_roles.hpp"
#include "io/output_file.hpp"
#include "pipeline/check.hpp"
#include "pipeline/run.hpp"
#include "records/paths.hpp"

namespace gpualign::bowtie2 {
namespace {

void send_messages_to(const std::string& path, const AlignOptions& options) {
  FileRoles roles;
  for (const std::string& entry : options.input.entries()) roles.add_input("the reads", entry);
  for (const std::string& file :
       locate_bowtie2_index(options.index_prefix, options.large_index).all_paths()) {
    roles.add_input("the index file", file);
  }
  roles.add_input("the sample sheet", options.samples.sheet_path);
  roles.add_output("the output", options.output.path);
  roles.add_output("--log-file", path);
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0 || dup2(descriptor, STDERR_FILENO) < 0) {
    throw OutputError(path + ": cannot write: " + errno_text(errno));
  }
  close(descriptor);
}

// One program may read two side files in step, as it does mates, from named pipes. A batch goes to
// one and then to the other, so each must hold a whole batch.
void fit_batches_to_side_pipes(AlignOptions& options) {
  constexpr std::uint32_t kBatchReads = 256;
  const auto pipes = std::ranges::count_if(records::side_file_paths(options.input, options.output),
                                           [](const std::string& path) {
                                             std::error_code absent;
                                             return std::filesystem::is_fifo(path, absent);
                                           });
  if (pipes >= 2 && options.input.may_hold_pairs())
    options.batch_reads = std::min(options.batch_reads, kBatchReads);
}

int align(const AlignCommand& command) {
  AlignOptions options = command.options;
  if (!command.log_path.empty() && !options.check) send_messages_to(command.log_path, options);
  tell(command.warnings);
  if (options.check) {
    check_run(options, ReadAligner(options));
    return 0;
  }
  fit_batches_to_side_pipes(options);
  const RunStats stats = run_aligner(options, std::make_unique<ReadAligner>(options));
  tell(stats.result.message_lines(options.quiet));
  if (options.print_times && options.samples.sheet_path.empty())
    tell(time_line("Multiseed full-index search", stats.total_seconds - stats.index_seconds));
  if (!options.silent) tell(stats.result.summary);
  if (options.print_times) tell(times_after_summary(stats));
  return static_cast<int>(stats.status);
}

}  // namespace
}  // namespace gpualign::bowtie2

int main(int argc, char** argv) {
  using namespace gpualign;
  return run_program("gpualign2", [&] {
    install_signal_cleanup();
    const auto command = bowtie2::parse_align_command(argc, argv);
    if (command && command->options.list_devices) list_devices();
    return command && !command->options.list_devices ? bowtie2::align(*command) : 0;
  });
}
