// What one run of the aligner was asked to do. The command line makes one validated value of it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace gpualign {

inline constexpr std::uint32_t kMaxReadLength = 1024;
inline constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

enum class ReadFormat : std::uint8_t {
  kFastq,        // -q
  kFasta,        // -f
  kRaw,          // -r
  kCommandLine,  // -c: the entries of `reads` and `mates` are sequences
  kWindows,      // -F
  kTabbed,       // --12
  kInterleaved,  // --interleaved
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

  [[nodiscard]] bool may_hold_pairs() const {
    return !mates.empty() || format == ReadFormat::kTabbed || format == ReadFormat::kInterleaved;
  }
};

enum class MateOrientation : std::uint8_t { kForwardReverse, kReverseForward, kForwardForward };

struct SearchOptions {
  bool seeded = true;  // -n; false for -v
  std::uint32_t mismatches = 2;
  std::uint32_t seed_length = 28;
  std::uint32_t max_penalty = 70;  // -e
  bool round_qualities = true;
  std::optional<std::uint32_t> max_backtracks;  // unset: each engine's own default
  bool try_hard = false;
  bool best = false;  // --best itself, not what -M or -v 3 imply
  bool strata = false;
  bool forward_strand = true;            // false with --nofw
  bool reverse_strand = true;            // false with --norc
  std::uint32_t report_limit = 1;        // -k; kUnlimited for -a
  std::uint32_t hit_limit = kUnlimited;  // -m or -M
  bool sample_over_limit = false;        // -M
  std::uint32_t random_seed = 0;
  std::uint32_t min_insert = 0;  // -I and -X as given, before trimming is taken off
  std::uint32_t max_insert = 250;
  MateOrientation orientation = MateOrientation::kForwardReverse;
  bool allow_contain = false;
  std::uint32_t pair_tries = 100;
};

enum class OutputFormat : std::uint8_t { kNative, kSam, kBam };

struct OutputOptions {
  std::string path;  // empty: standard output
  OutputFormat format = OutputFormat::kNative;
  int compression_level = -1;   // BAM and .gz; -1 is htslib's default
  std::string aligned_path;     // --al
  std::string unaligned_path;   // --un
  std::string over_limit_path;  // --max
  bool reference_ids = false;   // --refidx
  bool full_reference_names = false;
  std::int64_t offset_base = 0;          // -B
  std::uint32_t suppressed_columns = 0;  // bit i stands for native column i + 1
  bool sam_header = true;
  bool sam_sequence_lines = true;
  bool sam_full_read_names = false;  // --sam-no-qname-trunc
  bool sam_unaligned = true;
  bool standard_sam = false;
  std::int32_t mapq = 255;
  std::vector<std::string> read_group;  // --sam-RG fields
  std::string command_line;             // for @PG
};

struct DeviceOptions {
  enum class Kind : std::uint8_t { kAuto, kCpu, kGpu, kAllGpus };
  Kind kind = Kind::kAuto;
  std::vector<int> ordinals;  // with kGpu; empty: the one with most free memory
  double kernel_ms = 100;
  std::optional<std::uint64_t> memory_cap_bytes;  // --gpu-memory
};

struct SampleOptions {
  std::string sheet_path;  // empty: one run, from `input` to `output`
  std::string out_dir;
  bool resume = false;
};

struct AlignOptions {
  std::string index_prefix;
  bool large_index = false;
  InputOptions input;
  SearchOptions search;
  OutputOptions output;
  DeviceOptions device;
  SampleOptions samples;
  unsigned threads = 1;
  std::uint32_t batch_reads = 32768;  // --batch-reads: the most reads or pairs in a batch
  std::string stats_path;
  bool quiet = false;
  bool print_times = false;  // -t
};

}  // namespace gpualign
