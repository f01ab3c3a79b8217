// Prepares reads for the search: filters, random seeds, thresholds and penalties.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "aligners/bowtie2/search_options.hpp"
#include "gpualign/aligners/bowtie2/packed_read.hpp"
#include "reads/read_view.hpp"

namespace gpualign::bowtie2 {

// Why a read is not searched, as YF:Z tells.
enum class Filter : std::uint8_t { kNone, kLength, kNs, kScore, kQualityControl };

struct PackedReads {
  std::vector<u32> starts;  // of each read or pair, in `words`
  std::vector<u32> words;

  [[nodiscard]] std::size_t size() const { return starts.size(); }
  [[nodiscard]] const PackedRead& operator[](std::size_t i) const {
    return *reinterpret_cast<const PackedRead*>(&words[starts[i]]);
  }
};

class ReadPacker {
 public:
  explicit ReadPacker(const SearchOptions& options);

  // `second` has no bases for an unpaired read. Throws InputError if a score is out of range.
  void append(const ReadView& first, const ReadView& second, PackedReads& reads) const;

  [[nodiscard]] Filter filter_of(const ReadView& read) const;
  [[nodiscard]] u32 random_seed_of(const ReadView& read) const;

  // --score-min before it is kept from crossing 0.
  [[nodiscard]] i64 min_score(std::size_t length) const { return by_length_[length].min_score; }
  [[nodiscard]] i64 floor(std::size_t length) const;

 private:
  struct Thresholds {
    i64 min_score;
    u32 max_ns;
    u32 seed_interval;
  };

  PackedMate pack(const ReadView& read, LetterWord* data) const;

  Scoring scoring_;
  u32 seed_salt_;
  bool drops_failed_qseq_;
  std::vector<Thresholds> by_length_;
  std::array<u8, 256> penalties_{};  // by quality character
};

}  // namespace gpualign::bowtie2
