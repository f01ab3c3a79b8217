// gpualign-inspect: prints an index's sequences, names or summary.
#include <fmt/core.h>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "index/index_files.hpp"
#include "io/output_file.hpp"
#include "programs/gpualign-inspect/index_text.hpp"
#include "programs/gpualign-inspect/listings.hpp"

namespace gpualign::inspect {
namespace {

constexpr const char* kIntroduction =
    "Prints the sequences in a Bowtie or Bowtie 2 index as FASTA, or their names, or a summary.\n"
    "\n"
    "  gpualign-inspect -s genome\n"
    "\n"
    "Usage: gpualign-inspect [options] PREFIX\n"
    "\n"
    "  PREFIX  the index's file names without .1.ebwt and the like";

struct InspectOptions {
  std::string prefix;
  bool large_index = false;
  bool names = false;
  bool summary = false;
  bool long_summary = false;
  bool from_bwt = false;
  int line_width = 60;
};

std::optional<InspectOptions> parse_options(int argc, const char* const* argv) {
  InspectOptions options;
  CommandLine line({"gpualign-inspect", "bowtie-inspect", "bowtie-inspect"}, kIntroduction);
  line.group("Options");
  line.number("-a,--across", options.line_width, "bases per line (default 60)", -1);
  line.flag("-n,--names", options.names, "print only the sequences' names");
  line.flag("-s,--summary", options.summary, "print the index's settings, names and lengths");
  line.flag("--extra", options.long_summary, "with -s, add the flags and the gap records");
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
  const IndexLocation location = locate_index(options.prefix, options.large_index);
  OutputFile out("");
  if (options.names) {
    print_names(out, open_index(location, {}));
  } else if (options.summary && options.long_summary) {
    const IndexFiles index = open_index(location, {.mirror = true, .text = true});
    print_long_summary(out, index, IndexFile(location.path("3")));
  } else if (options.summary) {
    print_summary(out, open_index(location, {}));
  } else {
    const bool stored = !options.from_bwt && std::filesystem::exists(location.path("4"));
    const IndexFiles index = open_index(location, {.text = stored});
    print_fasta(out, index, load_text(index, usable_cores()).view(), line_width(options));
  }
  out.commit();
}

}  // namespace
}  // namespace gpualign::inspect

int main(int argc, char** argv) {
  return gpualign::run_program("gpualign-inspect", [&] {
    gpualign::install_signal_cleanup();
    if (const auto options = gpualign::inspect::parse_options(argc, argv)) {
      gpualign::inspect::inspect(*options);
    }
    return 0;
  });
}
