// gpualign-simulate: seeded genomes and reads for benchmarks and tests.
#include <CLI/CLI.hpp>

#include <cstdint>
#include <map>
#include <string>

#include "gpualign/error.hpp"
#include "gpualign/system.hpp"
#include "simulate/genome.hpp"
#include "simulate/reads.hpp"

namespace gpualign::simulate {
namespace {

CLI::Option* add_count(CLI::App& command, const std::string& name, std::uint64_t& count,
                       const std::string& description) {
  const std::map<std::string, std::uint64_t> units = {
      {"k", 1'000}, {"M", 1'000'000}, {"G", 1'000'000'000}};
  return command
      .add_option(name, count, description + ": a whole number, which may end in k, M or G")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(0.0, 1e15).description(""));
}

void describe_genome(CLI::App& command, GenomeOptions& options) {
  add_count(command, "-l,--length", options.length, "Total length")->required();
  command.add_option("--sequences", options.sequences, "Number of sequences")
      ->check(CLI::Range(1, 10'000'000));
  command.add_option("--seed", options.seed, "Random seed");
  command.add_option("-o,--output", options.path, "FASTA file; - is standard output");
}

void describe_reads(CLI::App& command, ReadOptions& options) {
  command.add_option("reference", options.reference_path, "FASTA file")->required();
  add_count(command, "-n,--count", options.count, "Number of reads or pairs")->required();
  command.add_option("-l,--length", options.length, "Read length")->check(CLI::Range(1, 10'000));
  command.add_option("--seed", options.seed, "Random seed");
  command.add_option("--error-rate", options.error_rate, "Share of bases that are called wrongly")
      ->check(CLI::Range(0.0, 0.1));
  command.add_option("--foreign", options.foreign_share, "Share of reads of random sequence")
      ->check(CLI::Range(0.0, 1.0));
  add_count(command, "--from-offset", options.from_offset,
            "Draw nothing from the reference's first so many bases, gaps not counted");
  command.add_option("-o,--output", options.path, "FASTQ file; - is standard output");
  command.add_option("-2,--mates", options.mate_path, "Make pairs, with second mates in this file");
  command.add_option("--min-fragment", options.min_fragment, "Least outer span of a pair");
  command.add_option("--max-fragment", options.max_fragment, "Greatest outer span of a pair");
}

int run(int argc, char** argv) {
  CLI::App app("Simulates a genome with human-like repeats, or Illumina-like reads from any FASTA.",
               "gpualign-simulate");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", "gpualign-simulate " GPUALIGN_VERSION);
  app.require_subcommand(1);
  unsigned threads = usable_cores();
  GenomeOptions genome;
  ReadOptions reads;
  CLI::App* genome_command = app.add_subcommand("genome", "Write a genome as FASTA");
  CLI::App* reads_command = app.add_subcommand("reads", "Write reads or pairs as FASTQ");
  describe_genome(*genome_command, genome);
  describe_reads(*reads_command, reads);
  for (CLI::App* command : {genome_command, reads_command}) {
    command->add_option("-p,--threads", threads, "Threads; the output does not depend on them")
        ->check(CLI::Range(1, 1024));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (genome_command->parsed()) {
    write_genome(genome, threads);
  } else {
    write_reads(reads, threads);
  }
  return 0;
}

}  // namespace
}  // namespace gpualign::simulate

int main(int argc, char** argv) {
  return gpualign::run_program("gpualign-simulate",
                               [&] { return gpualign::simulate::run(argc, argv); });
}
