#include "programs/gpualign-compare/command.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <string>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "programs/gpualign-compare/comparison.hpp"

namespace gpualign::compare {
namespace {

constexpr const char* kProgram = "gpualign-compare";
constexpr std::array<char, 2> kLetters = {'A', 'B'};
constexpr int kMostExamples = 1'000'000;
constexpr int kMostThreads = 1024;

constexpr const char* kIntroduction =
    R"(Checks that two files hold the same alignments, ignoring @PG and the order of reads.

  bowtie -p 16 -S -x genome reads.fq.gz bowtie.sam
  gpualign -S -x genome reads.fq.gz gpualign.sam
  gpualign-compare bowtie.sam gpualign.sam

Usage: gpualign-compare [options] A B

  A, B  SAM, gzipped SAM or BAM; - is standard input

Exit status: 0 if the files agree, 1 if they differ, 2 if they cannot be compared.)";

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
  Request request;
  request.threads = usable_cores();
  CommandLine line({kProgram, "", ""}, kIntroduction);
  line.number("-n,--examples", request.examples, "show up to N reads that do not agree (5)", 0,
              kMostExamples);
  line.number("-p,--threads", request.threads, "threads for sorting (all usable cores)", 1,
              kMostThreads);
  const auto paths = line.parse(argc, argv);
  if (!paths) return 0;
  if (paths->size() != request.paths.size()) {
    throw InputError(fmt::format("expected two files, but got {}; see --help", paths->size()));
  }
  std::ranges::copy(*paths, request.paths.begin());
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
