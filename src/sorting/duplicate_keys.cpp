#include "sorting/duplicate_keys.hpp"

namespace gpualign::sorting {
namespace {

// The first and last position, from 1, that the read would cover if it were not clipped.
struct Extent {
  std::int64_t left;
  std::int64_t right;
  bool forward;

  explicit Extent(BamView record)
      : left(std::int64_t{record.position()} + 1),
        right(record.position() + record.reference_length()),
        forward(!record.has(bam::kReverse)) {
    const std::size_t count = record.cigar_length();
    for (std::size_t i = 0; i < count && record.cigar(i).is_clip(); ++i) {
      left -= record.cigar(i).length();
    }
    for (std::size_t i = count; i > 0 && record.cigar(i - 1).is_clip(); --i) {
      right += record.cigar(i - 1).length();
    }
  }

  [[nodiscard]] std::int64_t five_prime() const { return forward ? left : right; }
};

bool excluded(BamView record) {
  return record.has(bam::kUnmapped | bam::kSecondary | bam::kFailedChecks | bam::kSupplementary);
}

}  // namespace

std::uint32_t quality_score(BamView record) {
  const auto worth = [](char quality) -> std::uint8_t {
    return static_cast<std::uint8_t>(quality) >= 15 ? quality : 0;
  };
  constexpr std::size_t kStep = 16;  // a loop of fixed length becomes vector code at -O2
  std::string_view rest = record.qualities();
  std::uint32_t score = 0;
  for (; rest.size() >= kStep; rest.remove_prefix(kStep)) {
    std::uint16_t sum = 0;
    for (std::size_t i = 0; i < kStep; ++i) sum += worth(rest[i]);
    score += sum;
  }
  for (const char quality : rest) score += worth(quality);
  return score;
}

DuplicateKeys single_keys(BamView record, std::uint32_t score) {
  if (excluded(record)) return {};
  return {.score = score,
          .end_offset = static_cast<std::int32_t>(Extent(record).five_prime() - record.position()),
          .role = DuplicateKeys::Role::kSingle};
}

DuplicateKeys paired_keys(BamView record, BamView mate, std::uint32_t score) {
  if (excluded(record)) return {};
  const Extent own(record);
  const Extent other(mate);
  const bool left = record.reference() != mate.reference() ? record.reference() < mate.reference()
                                                           : own.five_prime() <= other.five_prime();
  DuplicateKeys keys{.score = score,
                     .end_offset = static_cast<std::int32_t>(own.five_prime() - record.position()),
                     .role = DuplicateKeys::Role::kPaired};
  const bool same_strand = own.forward == other.forward;
  if (same_strand) {
    keys.own = left ? own.left : own.right;
    keys.mate = left ? other.right : other.left;
  } else {
    keys.own = own.five_prime();
    keys.mate = other.five_prime();
  }
  const bool turned = own.forward != (same_strand && record.has(bam::kFirstMate));
  keys.layout = same_strand << 2 | turned << 1 | left;
  return keys;
}

}  // namespace gpualign::sorting
