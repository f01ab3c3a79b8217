// Which files a run writes, and in what form.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpualign {

// kNative is lines of text in the aligner's own format.
enum class OutputFormat : std::uint8_t { kNative, kSam, kBam };

// Bowtie 2's side files, which are made even if they stay empty. The last three are a file for
// each mate.
struct Bowtie2Output {
  enum Side : std::uint8_t { kAligned, kUnaligned, kConcordant, kNotConcordant, kUnalignedMates };
  static constexpr std::array kOptions = {"--al", "--un", "--al-conc", "--un-conc", "--un-mates"};

  struct SideFile {
    std::string path;  // empty: not asked for
    bool gzip = false;
  };

  std::array<SideFile, kOptions.size()> side_files;
  bool stands_in = false;  // started under one of Bowtie 2's names
};

struct OutputOptions {
  std::string path;  // empty: standard output
  OutputFormat format = OutputFormat::kNative;
  int compression_level = -1;   // BAM and .gz; -1 is htslib's default
  std::string aligned_path;     // --al
  std::string unaligned_path;   // --un
  std::string over_limit_path;  // --max
  bool reference_ids = false;   // --refidx
  bool full_reference_names = false;
  unsigned native_columns = 0;  // on each line of the native format
  bool sam_header = true;
  bool sam_sequence_lines = true;
  bool sam_full_read_names = false;  // --sam-no-qname-trunc
  bool sam_unaligned = true;
  bool standard_sam = false;
  std::vector<std::string> read_group;  // --sam-RG fields
  std::string command_line;             // for @PG
  std::optional<Bowtie2Output> bowtie2 = std::nullopt;
};

}  // namespace gpualign
