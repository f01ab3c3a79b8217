// Where the reads are, and how to take them.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace gpualign {

namespace trimming {
struct TrimOptions;
}

inline constexpr std::uint32_t kMaxReadLength = 1024;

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
  // --trim comes before all of the above: -s and -u count the reads that it keeps.
  std::shared_ptr<const trimming::TrimOptions> trim;
  bool trim_auto = false;
  bool needs_records = true;  // false: no side file takes them, so trimming need not rewrite them

  [[nodiscard]] bool trims() const { return trim || trim_auto; }
  [[nodiscard]] bool may_hold_pairs() const {
    return !mates.empty() || format == ReadFormat::kTabbed || format == ReadFormat::kInterleaved;
  }
};

}  // namespace gpualign
