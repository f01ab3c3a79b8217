#include "compare/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>

#include "compare/comparison.hpp"
#include "gpualign/error.hpp"
#include "gpualign/system.hpp"

namespace gpualign::compare {
namespace {

constexpr const char* kProgram = "gpualign-compare";
constexpr std::array<char, 2> kLetters = {'A', 'B'};

// Keeps a file's control characters away from the terminal.
std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(),
      [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; }, '?');
  return text;
}

const char* describe(Outcome outcome) {
  switch (outcome) {
    case Outcome::kIdentical: break;
    case Outcome::kDifferent: return "differs";
    case Outcome::kReordered: return "has the same records in another order";
    case Outcome::kOnlyInFirst: return "is only in A";
    case Outcome::kOnlyInSecond: return "is only in B";
  }
  return "is identical";
}

void print_lines(std::ostream& out, const LinePair& lines) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (!lines[side].empty())
      out << "  " << kLetters[side] << ": " << printable(lines[side]) << '\n';
  }
}

void print_report(std::ostream& out, const Request& request, const Comparison& result) {
  for (std::size_t side = 0; side < 2; ++side) {
    out << kLetters[side] << ": " << request.paths[side] << " (records: " << result.records[side]
        << ")\n";
  }
  const Tally& reads = result.reads;
  out << "headers:         " << (result.header_difference ? "differ" : "identical but for @PG")
      << "\nreads identical: " << reads[Outcome::kIdentical]
      << "\nreads differing: " << reads[Outcome::kDifferent] + reads[Outcome::kReordered]
      << "\nreads only in A: " << reads[Outcome::kOnlyInFirst]
      << "\nreads only in B: " << reads[Outcome::kOnlyInSecond] << '\n';
  if (result.header_difference) {
    out << "\nThe first header line that differs:\n";
    print_lines(out, *result.header_difference);
  }
  for (const Example& example : result.examples) {
    out << "\nRead " << printable(example.name) << ' ' << describe(example.outcome)
        << " (records: " << example.records[0] << " in A, " << example.records[1] << " in B)\n";
    print_lines(out, example.lines);
  }
  if (result.examples_incomplete) {
    out << "\nNo examples are taken from a pipe, which cannot be read twice.\n";
  }
  out << '\n' << (result.agree() ? "The files agree.\n" : "The files differ.\n");
}

int parse_and_compare(int argc, const char* const* argv, std::ostream& out) {
  CLI::App app(
      "Checks that two SAM or BAM files hold the same alignments, ignoring @PG lines and the order "
      "of reads.",
      kProgram);
  app.footer("Exit status: 0 if the files agree, 1 if they differ, 2 if they cannot be compared.");
  app.set_version_flag("--version", std::string(kProgram) + " " GPUALIGN_VERSION);
  Request request;
  request.threads = usable_cores();
  app.add_option("A", request.paths[0], "SAM, gzipped SAM or BAM; - is standard input")->required();
  app.add_option("B", request.paths[1], "The file to compare it with")->required();
  app.add_option("-n,--examples", request.examples, "Show up to this many reads that do not agree")
      ->check(CLI::Range(0, 1'000'000))
      ->capture_default_str();
  app.add_option("-p,--threads", request.threads, "Threads for sorting (default: all cores)")
      ->check(CLI::Range(1, 1024));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help, out);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see --help");
  }
  const Comparison result = compare_files(request);
  print_report(out, request, result);
  return result.agree() ? kAgree : kDiffer;
}

}  // namespace

int run_command(int argc, const char* const* argv, std::ostream& out) {
  int verdict = kCannotCompare;
  const int failure = run_program(kProgram, [&] {
    verdict = parse_and_compare(argc, argv, out);
    if (!out.flush()) throw OutputError("cannot write the report");
    return 0;
  });
  return failure == 0 ? verdict : kCannotCompare;
}

}  // namespace gpualign::compare
