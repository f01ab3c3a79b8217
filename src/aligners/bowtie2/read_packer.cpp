#include "aligners/bowtie2/read_packer.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "aligners/sixteen_bases.hpp"
#include "base/error.hpp"
#include "reads/input_options.hpp"

namespace gpualign::bowtie2 {
namespace {

static_assert(kMaxBowtie2ReadLength <= kLongestRead);

constexpr int kPhredOffset = 33;
constexpr int kTopQuality = 40;

void pack_strands(const ReadView& view, LetterWord* forward, LetterWord* reverse) {
  constexpr u32 kRows = LetterWord::kRows;
  static_assert(kRows == sizeof(SixteenBytes));
  const auto length = static_cast<u32>(view.bases.size());
  for (u32 first = 0; first < length; first += kRows) {
    const SixteenBases bases{sixteen_bytes(view.bases, first)};
    forward[first / kRows] = {bases.letters(), bases.ns()};
  }
  const OrientedRead read{forward, nullptr, length, false};
  for (u32 first = 0; first < length; first += kRows) {
    const u32 count = std::min(kRows, length - first);
    const Letters backwards = read.letters(length - first - count, count);
    const auto ns = static_cast<u32>(backwards.ns);
    reverse[first / kRows] = {~static_cast<u32>(backwards.letters | 3 * ns), ns};
  }
}

// Towards zero. The logarithm of an empty read's length is infinite, and may give no number.
i64 whole(double value, double least, double most) {
  return static_cast<i64>(std::isnan(value) ? least : std::clamp(value, least, most));
}

}  // namespace

ReadPacker::ReadPacker(const SearchOptions& options)
    : scoring_(options.settings.scoring),
      seed_salt_(seed_salt_of(options.random_seed)),
      drops_failed_qseq_(options.drops_failed_qseq) {
  constexpr double kFar = 1e9;
  for (u32 length = 0; length <= kLongestRead; ++length) {
    by_length_.push_back({whole(options.min_score(length), -kFar, kFar),
                          static_cast<u32>(whole(options.max_ns(length), 0, kLongestRead)),
                          static_cast<u32>(whole(options.seed_interval(length), 1, kFar))});
  }
  const auto spread =
      static_cast<float>(options.max_mismatch_penalty - options.min_mismatch_penalty);
  for (int code = kPhredOffset; code < static_cast<int>(penalties_.size()); ++code) {
    const int quality = options.ignore_qualities ? kTopQuality : code - kPhredOffset;
    const float share = static_cast<float>(std::min(quality, kTopQuality)) / kTopQuality;
    penalties_[code] = options.min_mismatch_penalty + static_cast<int>(share * spread);
  }
}

i64 ReadPacker::floor(std::size_t length) const {
  return scoring_.local ? std::max<i64>(min_score(length), 0) : std::min<i64>(min_score(length), 0);
}

Filter ReadPacker::filter_of(const ReadView& read) const {
  const std::size_t length = read.bases.size();
  if (length < 2) return Filter::kLength;
  const std::string_view from_first_n = read.bases.substr(std::min(read.bases.find('N'), length));
  if (std::ranges::count(from_first_n, 'N') > by_length_[length].max_ns) return Filter::kNs;
  if (static_cast<i64>(length) * scoring_.bonus < floor(length)) return Filter::kScore;
  const bool has_failed = drops_failed_qseq_ && read.record[read.record.rfind('\t') + 1] == '0';
  return has_failed ? Filter::kQualityControl : Filter::kNone;
}

u32 ReadPacker::random_seed_of(const ReadView& read) const {
  return seed_salt_ ^ hash_of(read, read.name.substr(0, read.name.find('/')));
}

PackedMate ReadPacker::pack(const ReadView& read, LetterWord* data) const {
  const std::size_t length = read.bases.size();
  const auto n_penalty = static_cast<u8>(scoring_.n_penalty);
  PackedMate mate{static_cast<u16>(length),
                  static_cast<u16>(by_length_[length].max_ns),
                  by_length_[length].seed_interval,
                  0,
                  n_penalty,
                  filter_of(read) != Filter::kNone};
  if (mate.filtered) return mate;
  if (std::max(-floor(length), static_cast<i64>(length) * scoring_.bonus) > kLargestScore) {
    throw InputError("the scores of read \"" + std::string(read.name) +
                     "\" could pass the limit of " + std::to_string(kLargestScore) +
                     " either way; " + (scoring_.local ? "lower --ma" : "raise --score-min"));
  }
  mate.floor = static_cast<i16>(floor(length));
  const std::size_t strand_words = mate.strand_words();
  pack_strands(read, data, data + strand_words);
  auto* penalties = reinterpret_cast<u8*>(data + 2 * strand_words);
  for (std::size_t i = 0; i < length; ++i) {
    penalties[i] = penalties_[static_cast<u8>(read.qualities[i])];
  }
  for (std::size_t i = 0; (i = read.bases.find('N', i)) < length; ++i) penalties[i] = n_penalty;
  u8 largest = n_penalty;
  for (std::size_t i = 0; i < length; ++i) largest = greater(largest, penalties[i]);
  mate.largest_penalty = largest;
  return mate;
}

void ReadPacker::append(const ReadView& first, const ReadView& second, PackedReads& reads) const {
  assert(first.bases.size() <= kLongestRead && second.bases.size() <= kLongestRead);
  const std::size_t start = reads.words.size();
  const auto data_words = [](const ReadView& read) {
    PackedMate mate{};
    mate.length = static_cast<u16>(read.bases.size());
    return std::size_t{mate.data_words()};
  };
  const std::size_t bytes =
      sizeof(PackedRead) + (data_words(first) + data_words(second)) * sizeof(LetterWord);
  reads.starts.push_back(static_cast<u32>(start));
  reads.words.resize(start + bytes / sizeof(u32));
  auto& read = *reinterpret_cast<PackedRead*>(&reads.words[start]);
  auto* data = reinterpret_cast<LetterWord*>(&read + 1);
  read = {random_seed_of(first), {pack(first, data), pack(second, data + data_words(first))}};
  if (read.mates[0].filtered || read.mates[1].filtered) return;
  read.random_seed ^= random_seed_of(second);
  for (PackedMate& mate : read.mates) {
    mate.seed_interval = static_cast<u32>((u64{mate.seed_interval} * 12 + 5) / 10);  // 1.2 times
  }
}

}  // namespace gpualign::bowtie2
