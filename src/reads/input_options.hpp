// Where the reads are, and how to take them.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpualign {

namespace trimming {
struct TrimOptions;
}

inline constexpr std::uint32_t kMaxReadLength = 1024;
inline constexpr std::uint32_t kMaxBowtie2ReadLength = 5000;

enum class ReadFormat : std::uint8_t {
  kFastq,        // -q
  kFasta,        // -f
  kRaw,          // -r
  kCommandLine,  // -c: the entries of `reads` and `mates` are sequences
  kWindows,      // -F
  kTabbed,       // --12
  kInterleaved,  // --interleaved
  kInterleavedFasta,
  kTabbedWithTwoNames,  // --tab6
  kQseq,
};

[[nodiscard]] constexpr bool is_interleaved(ReadFormat format) {
  return format == ReadFormat::kInterleaved || format == ReadFormat::kInterleavedFasta;
}

// A line holds a read or a whole pair.
[[nodiscard]] constexpr bool is_tabbed(ReadFormat format) {
  return format == ReadFormat::kTabbed || format == ReadFormat::kTabbedWithTwoNames;
}

// What only Bowtie 2 does with its input. It also reads U as N, takes bytes that do not print out
// of names, and trims the reads of -F.
struct Bowtie2Input {
  // Read after the first source, with the same options. Each numbers its reads from 0.
  struct Source {
    ReadFormat format;
    std::vector<std::string> reads;
    std::vector<std::string> mates;
  };

  std::vector<Source> later_sources;
  std::uint32_t trim_to = std::numeric_limits<std::uint32_t>::max();  // after -5 and -3
  bool trims_to_3_end = false;                                        // so that the 5' end is cut
  // The files are unaligned BAM, which is read as FASTQ with the tags on the '+' line.
  bool bam = false;
  bool bam_tags = false;
};

enum class QualityScale : std::uint8_t { kPhred33, kPhred64, kSolexa };

struct InputOptions {
  ReadFormat format = ReadFormat::kFastq;
  std::vector<std::string> reads;  // single reads, first mates, or --12 or --interleaved files
  std::vector<std::string> mates;  // -2: empty, or as many entries as `reads`
  QualityScale quality_scale = QualityScale::kPhred33;
  bool integer_qualities = false;
  std::uint32_t window_length = 0;  // -F
  std::uint32_t window_step = 0;
  std::uint32_t trim5 = 0;
  std::uint32_t trim3 = 0;
  std::uint64_t skip = 0;
  std::uint64_t up_to = std::numeric_limits<std::uint64_t>::max();
  // --trim comes before all of the above: -s and -u count the reads that it keeps.
  std::shared_ptr<const trimming::TrimOptions> trim;
  bool trim_auto = false;
  bool needs_records = true;  // false: no side file takes them, so trimming need not rewrite them
  std::optional<Bowtie2Input> bowtie2 = std::nullopt;

  [[nodiscard]] bool trims() const { return trim || trim_auto; }
  [[nodiscard]] std::uint32_t max_read_length() const {
    return bowtie2 ? kMaxBowtie2ReadLength : kMaxReadLength;
  }
  // Every entry of every list.
  [[nodiscard]] std::vector<std::string> entries() const {
    std::vector<std::string> all = reads;
    all.insert(all.end(), mates.begin(), mates.end());
    if (!bowtie2) return all;
    for (const Bowtie2Input::Source& source : bowtie2->later_sources) {
      all.insert(all.end(), source.reads.begin(), source.reads.end());
      all.insert(all.end(), source.mates.begin(), source.mates.end());
    }
    return all;
  }
  [[nodiscard]] bool may_hold_pairs() const {
    return !mates.empty() || is_tabbed(format) || is_interleaved(format);
  }
};

}  // namespace gpualign
