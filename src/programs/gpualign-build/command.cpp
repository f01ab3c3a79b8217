#include "programs/gpualign-build/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "base/system.hpp"
#include "index/builder/builder.hpp"
#include "io/output_file.hpp"

namespace gpualign::build {
namespace {

constexpr const char* kIntroduction =
    "Builds a {0} index, on a GPU if there is one.\n"
    "\n"
    "  {1} genome.fa.gz genome\n"
    "\n"
    "Usage: {1} [options] REFERENCES PREFIX\n"
    "\n"
    "  REFERENCES  FASTA files, plain or compressed, joined by commas; - is standard input\n"
    "  PREFIX      the index is written to PREFIX.1.{2} and five more files";

void describe_bowtie_options(CommandLine& line, BuildOptions& options) {
  line.group("Input");
  line.flag("-f", options.inputs_are_sequences, "REFERENCES names FASTA files (default)", false);
  line.flag("-c", options.inputs_are_sequences, "REFERENCES is the sequences themselves");
  line.flag("--ntoa", options.gaps_to_a, "index ambiguous bases as A");
  line.group("Index");
  line.flag("--large-index", options.large_index,
            options.bowtie2 ? "write .bt2l even if .bt2 would do"
                            : "write .ebwtl even if .ebwt would do");
  line.number("-o,--offrate", options.offset_rate,
              fmt::format("sample every 2^N-th row (default {})", options.offset_rate), 0, 31);
  line.number("-t,--ftabchars", options.ftab_bases, "bases in the lookup table (default 10)", 1,
              15);
  line.flag("-r,--noref", options.write_text, "omit the .3 and .4 files", false);
  line.flag("-3,--justref", options.write_bwt, "write only the .3 and .4 files", false);
  line.group("Running");
  line.number("--threads", options.threads, "CPU threads (default: all usable cores)", 1, 4096);
  line.flag("-q,--quiet", options.quiet, "print only warnings and errors");
  line.group(fmt::format("Accepted for bowtie{}-build's sake; they never change an index",
                         options.bowtie2 ? "2" : ""));
  for (const char* flag : {"-a,--noauto", "-p,--packed", "--nodc"}) line.ignored(flag, "", "");
  for (const char* option : {"--bmax", "--bmaxdivn", "--dcv", "--seed"}) {
    line.ignored(option, "N", "");
  }
  line.group("");
  for (const char* flag : {"-s,--sanity", "--little", "--verbose", "--debug"}) {
    line.ignored(flag, "", "");
  }
  for (const char* option : {"--bmaxmultsqrt", "--wrapper"}) line.ignored(option, "N", "");
  line.refused("-C,--color", "colorspace indexes are not supported");
  line.refused("--big", "big-endian indexes are not supported");
  line.refused("--new-reverse", "Bowtie can misplace reads with such an index");
  line.refused("-l,--linerate", "Bowtie cannot read an index with another line rate");
  line.refused("-i,--linesperside", "Bowtie cannot read an index with other sides");
  if (options.bowtie2)
    line.refused("--reverse-each,--sa", "it is one of Bowtie 2's undocumented options");
}

// Nothing if it printed the help or the version.
std::optional<BuildOptions> parse_build_options(int argc, const char* const* argv,
                                                const ProgramNames& names) {
  BuildOptions options;
  options.bowtie2 = names.bowtie2;
  if (names.bowtie2) options.offset_rate = 4;
  options.large_index = stands_in_for_large(names, argv[0]);
  options.threads = usable_cores();
  CommandLine line(names, fmt::format(kIntroduction, names.bowtie2 ? "Bowtie 2" : "Bowtie",
                                      names.own, names.bowtie2 ? "bt2" : "ebwt"));
  describe_bowtie_options(line, options);
  line.own_options_follow();
  line.group("Device and statistics");
  declare_device_options(line, options.device);
  line.released_output("--stats", "FILE", options.stats_path,
                       "write times and peak memory as JSON");
  line.own_options_follow();
  line.flag("--check", options.check, "print the memory and time to ask for, and stop");

  const auto arguments = line.parse(argc, argv);
  if (!arguments) return std::nullopt;
  // bowtie2-build also takes the references as separate words.
  if (arguments->size() < 2 || (arguments->size() > 2 && !names.bowtie2)) {
    throw InputError(
        fmt::format("expected two arguments, the references (joined by commas) and the index's "
                    "prefix, but got {}; see --help",
                    arguments->size()));
  }
  for (std::size_t i = 0; i + 1 < arguments->size(); ++i) {
    std::ranges::move(split_file_list((*arguments)[i]), std::back_inserter(options.inputs));
  }
  options.prefix = arguments->back();
  if (options.inputs.empty()) throw InputError("the list of references is empty");
  if (options.prefix.empty()) throw InputError("the index's prefix is empty");
  if (!options.write_text && !options.write_bwt) {
    throw InputError("--noref with --justref leaves nothing to write");
  }
  return options;
}

std::uint64_t most_bases(const std::string& path) {
  constexpr std::uint64_t kBasesInCompressedByte = 4;
  std::error_code no_file;
  const std::uint64_t bytes = std::filesystem::file_size(path, no_file);
  std::ifstream file;
  if (!no_file) file.open(path);
  refuse_if(!file.is_open(), "cannot read the reference '" + path + "' as a regular file");
  return file.get() == '>' ? bytes : kBasesInCompressedByte * bytes;
}

// Enough for a build on the CPU, which a job falls back on if its card is too small. Scripts read
// it.
std::string job_request(const BuildOptions& options) {
  constexpr std::uint64_t kBytesPerBase = 10, kSpareMib = 2048, kBasesPerMinute = 30'000'000;
  std::uint64_t bases = 0;
  for (const std::string& input : options.inputs)
    bases += options.inputs_are_sequences ? input.size() : most_bases(input);
  return fmt::format("memory_mib\t{}\nminutes\t{}\n", (kBytesPerBase * bases >> 20) + kSpareMib,
                     std::max<std::uint64_t>(1, bases / kBasesPerMinute));
}

std::string stats_json(const BuildStats& stats, double kernel_ms) {
  const auto& [forward, mirror] = stats.directions;
  const LaunchStats& launches = stats.device.launches;
  const nlohmann::ordered_json json = {
      {"version", GPUALIGN_VERSION},
      {"bases", stats.bases},
      {"sequences", stats.sequences},
      {"fragments", stats.fragments},
      {"large_index", stats.large_index},
      {"threads", stats.threads},
      {"device", stats.device.name},
      {"sorted_on", {{"forward", forward.device}, {"mirror", mirror.device}}},
      {"seconds",
       {{"total", stats.total_seconds},
        {"read", stats.read_seconds},
        {"sort_forward", forward.sort_seconds},
        {"sort_mirror", mirror.sort_seconds},
        {"write_text", stats.write_text_seconds},
        {"write_forward", forward.write_seconds},
        {"write_mirror", mirror.write_seconds},
        {"kernels", launches.kernel_seconds}}},
      {"kernel_ms", kernel_ms},
      {"launches", launches.launches},
      {"longest_launch_ms", launches.longest_launch_ms},
      {"longest_launch_kernel", launches.longest_launch_kernel},
      {"peak_host_memory_bytes", peak_host_memory_bytes()},
      {"peak_gpu_memory_bytes", stats.device.peak_memory_bytes}};
  return json.dump(2) + "\n";
}

}  // namespace

int run_command(int argc, const char* const* argv, bool bowtie2) {
  const ProgramNames names =
      bowtie2 ? ProgramNames{"gpualign2-build", "bowtie2-build", "bowtie2-build", true}
              : ProgramNames{"gpualign-build", "bowtie-build", "bowtie-build"};
  return run_program(names.own, [&] {
    // Otherwise CUDA loads each of CUB's kernels within its first launch, which is timed.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    install_signal_cleanup();
    const std::optional<BuildOptions> options = parse_build_options(argc, argv, names);
    if (options && options->check) print_output(job_request(*options));
    if (!options || options->check) return 0;
    std::optional<OutputFile> stats_file;
    if (!options->stats_path.empty()) stats_file.emplace(options->stats_path);
    Console console(stderr, options->quiet);
    const BuildStats stats =
        build_index(*options, {usable_memory_bytes(), open_gpu_sorter}, console);
    if (stats_file) {
      stats_file->write(stats_json(stats, options->device.kernel_ms));
      stats_file->commit();
    }
    return 0;
  });
}

}  // namespace gpualign::build
