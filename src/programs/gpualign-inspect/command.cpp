#include "programs/gpualign-inspect/command.hpp"

#include <fmt/format.h>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "index/index_files.hpp"
#include "io/file_roles.hpp"
#include "io/output_file.hpp"
#include "programs/gpualign-inspect/index_text.hpp"
#include "programs/gpualign-inspect/listings.hpp"

namespace gpualign::inspect {
namespace {

constexpr const char* kIntroduction =
    "Prints the sequences in a {0} index as FASTA, or their names, or a summary.\n"
    "\n"
    "  {1} -s genome\n"
    "\n"
    "Usage: {1} [options] PREFIX\n"
    "\n"
    "  PREFIX  the index's file names without .1.{2} and the like";

struct InspectOptions {
  std::string prefix;
  std::string output_path;
  bool bowtie2 = false;
  bool large_index = false;
  bool names = false;
  bool summary = false;
  bool long_summary = false;
  bool from_bwt = false;
  int line_width = 60;
};

std::optional<InspectOptions> parse_options(int argc, const char* const* argv,
                                            const ProgramNames& names) {
  InspectOptions options;
  options.bowtie2 = names.bowtie2;
  options.large_index = stands_in_for_large(names, argv[0]);
  CommandLine line(names,
                   fmt::format(kIntroduction, names.bowtie2 ? "Bowtie 2" : "Bowtie or Bowtie 2",
                               names.own, names.bowtie2 ? "bt2" : "ebwt"));
  line.group("Options");
  line.number("-a,--across", options.line_width, "bases per line (default 60)", -1);
  line.flag("-n,--names", options.names, "print only the sequences' names");
  line.flag("-s,--summary", options.summary, "print the index's settings, names and lengths");
  if (names.bowtie2) {
    line.output("-o,--output", "FILE", options.output_path, "write to FILE");
  } else {
    line.flag("--extra", options.long_summary, "with -s, add the flags and the gap records");
  }
  line.flag("-e,--ebwt-ref", options.from_bwt, "recover the bases from the BWT, not the .4 file");
  line.flag("--large-index", options.large_index, "use the large index even beside a small one");
  line.ignored("-v,--verbose", "", "no effect");
  line.group("");
  line.ignored("--wrapper", "NAME", "");
  const auto arguments = line.parse(argc, argv);
  if (!arguments) return std::nullopt;
  if (arguments->size() != 1) {
    throw InputError(fmt::format(
        "expected one argument, the index's prefix, but got {}; see --help", arguments->size()));
  }
  options.prefix = arguments->front();
  return options;
}

// Asked for no limit, bowtie-inspect still breaks lines at 60,000 bases, except under -e.
std::uint64_t line_width(const InspectOptions& options) {
  if (options.line_width > 0) return options.line_width;
  return options.from_bwt ? std::numeric_limits<std::uint64_t>::max() : 60'000;
}

void inspect(const InspectOptions& options) {
  const IndexLocation location = options.bowtie2
                                     ? locate_bowtie2_index(options.prefix, options.large_index)
                                     : locate_index(options.prefix, options.large_index);
  if (!options.output_path.empty()) {
    FileRoles roles;
    for (const std::string& path : location.all_paths()) roles.add_input("the index file", path);
    roles.add_output("the output", options.output_path);
  }
  OutputFile out(options.output_path);
  if (options.names) {
    print_names(out, open_index(location, {}));
  } else if (options.summary && options.long_summary) {
    const IndexFiles index = open_index(location, {.mirror = true, .text = true});
    print_long_summary(out, index, IndexFile(location.path("3")));
  } else if (options.summary && options.bowtie2) {
    print_bowtie2_summary(out, open_index(location, {.mirror = true}));
  } else if (options.summary) {
    print_summary(out, open_index(location, {}));
  } else {
    const bool stored = !options.from_bwt && std::filesystem::exists(location.path("4"));
    const IndexFiles index = open_index(location, {.text = stored});
    print_fasta(out, index, load_text(index, usable_cores()).view(), line_width(options),
                !(options.bowtie2 && options.from_bwt));
  }
  out.commit();
}

}  // namespace

int run_command(int argc, const char* const* argv, bool bowtie2) {
  const ProgramNames names =
      bowtie2 ? ProgramNames{"gpualign2-inspect", "bowtie2-inspect", "bowtie2-inspect", true}
              : ProgramNames{"gpualign-inspect", "bowtie-inspect", "bowtie-inspect"};
  return run_program(names.own, [&] {
    install_signal_cleanup();
    if (const auto options = parse_options(argc, argv, names)) inspect(*options);
    return 0;
  });
}

}  // namespace gpualign::inspect
