// gpualign-simulate: seeded genomes and reads for benchmarks and tests.
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "io/output_file.hpp"
#include "programs/gpualign-simulate/genome.hpp"
#include "programs/gpualign-simulate/reads.hpp"

namespace gpualign::simulate {
namespace {

constexpr const char* kProgram = "gpualign-simulate";
constexpr const char* kIntroduction =
    R"(Simulates a genome with human-like repeats, or Illumina-like reads from any FASTA.

  gpualign-simulate genome -l 3.1G -o genome.fa
  gpualign-simulate reads genome.fa -n 50M -l 50 -o reads.fq
  gpualign-simulate reads genome.fa -n 10M -o reads_1.fq -2 reads_2.fq

Usage: gpualign-simulate genome -l SIZE [options]
  or:  gpualign-simulate reads FASTA -n SIZE [options]

A SIZE may end in k, M or G, which are powers of 1,000.)";

double parse_real(std::string_view text, double most) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= 0 && value <= most)) {
    throw InputError("'" + std::string(text) + "' is not a number in the allowed range");
  }
  return value;
}

std::uint64_t parse_size(std::string_view text) {
  const std::size_t unit = text.empty() ? text.npos : std::string_view("kMG").find(text.back());
  if (unit == text.npos) return std::llround(parse_real(text, 1e15));
  text.remove_suffix(1);
  return std::llround(parse_real(text, 1e6) * std::pow(1000.0, unit + 1));
}

std::string parse_adapter(const std::string& text) {
  if (text.empty() || text.find_first_not_of("ACGT") != text.npos) {
    throw InputError("an adapter is written with the letters A, C, G and T");
  }
  return text;
}

struct Request {
  GenomeOptions genome;
  ReadOptions reads;
  std::uint64_t length = 0;  // 0: not given
  bool count_given = false;
  unsigned threads = usable_cores();
};

void describe(CommandLine& line, Request& request) {
  ReadOptions& reads = request.reads;
  line.group("Both");
  line.option("-l,--length", "SIZE", "of the genome, or of a read (default 50)",
              [&](const std::string& text) { request.length = parse_size(text); });
  line.text("-o,--output", "FILE", reads.path, "gzip if named .gz; default: standard output");
  line.number("--seed", reads.seed, "default 1");
  line.number("-p,--threads", request.threads, "the output does not depend on them", 1, 1024);
  line.group("Genome");
  line.number("--sequences", request.genome.sequences, "default 24", 1, 10'000'000);
  line.group("Reads");
  line.option("-n,--count", "SIZE", "how many reads or pairs", [&](const std::string& text) {
    reads.count = parse_size(text);
    request.count_given = true;
  });
  line.option("--error-rate", "X", "share of wrong bases, up to 0.1 (default 0.01)",
              [&](const std::string& text) { reads.error_rate = parse_real(text, 0.1); });
  line.option("--foreign", "X", "share of reads of random sequence (default 0.05)",
              [&](const std::string& text) { reads.foreign_share = parse_real(text, 1); });
  line.option("--from-offset", "SIZE", "skip so many of the FASTA's bases, gaps not counted",
              [&](const std::string& text) { reads.from_offset = parse_size(text); });
  line.text("-2,--mates", "FILE", reads.mate_path, "make pairs, with the second mates here");
  line.number("--min-fragment", reads.min_fragment, "least span of a fragment (default 150)", 1);
  line.number("--max-fragment", reads.max_fragment, "greatest span of a fragment (default 350)", 1);
  line.own_options_follow();  // those above are release 1.0.0's
  line.option("--adapter", "BASES", "follows a fragment; single reads then have fragments too",
              [&](const std::string& text) { reads.adapter = parse_adapter(text); });
  line.option("--mate-adapter", "BASES", "that of second mates (default: the same)",
              [&](const std::string& text) { reads.mate_adapter = parse_adapter(text); });
  line.option("--duplicates", "X", "share of reads that repeat an earlier fragment (default 0)",
              [&](const std::string& text) { reads.duplicate_share = parse_real(text, 1); });
  line.option("--indel-rate", "X", "insertions and deletions for each base, up to 0.1 (default 0)",
              [&](const std::string& text) { reads.indel_rate = parse_real(text, 0.1); });
  line.option("--indel-extension", "X", "chance of each further base, up to 0.9 (default 0.3)",
              [&](const std::string& text) { reads.indel_extension = parse_real(text, 0.9); });
  line.number("--gzip-level", reads.gzip_level, "default 6", 1, 9);
}

int run(int argc, char** argv) {
  constexpr std::uint64_t kLongestRead = 10'000;
  Request request;
  CommandLine line({kProgram, "", ""}, kIntroduction);
  describe(line, request);
  const auto words = line.parse(argc, argv);
  if (!words) return 0;
  install_signal_cleanup();

  if (words->size() == 1 && words->front() == "genome") {
    request.genome.length = request.length;
    request.genome.path = request.reads.path;
    request.genome.seed = request.reads.seed;
    write_genome(request.genome, request.threads);
  } else if (words->size() == 2 && words->front() == "reads" && request.count_given) {
    if (request.length > kLongestRead) {
      throw InputError("reads can have at most " + std::to_string(kLongestRead) + " bases");
    }
    if (request.length > 0) request.reads.length = request.length;
    request.reads.reference_path = words->back();
    write_reads(request.reads, request.threads);
  } else {
    throw InputError("expected 'genome -l SIZE' or 'reads FASTA -n SIZE'; see --help");
  }
  return 0;
}

}  // namespace
}  // namespace gpualign::simulate

int main(int argc, char** argv) {
  return gpualign::run_program(gpualign::simulate::kProgram,
                               [&] { return gpualign::simulate::run(argc, argv); });
}
