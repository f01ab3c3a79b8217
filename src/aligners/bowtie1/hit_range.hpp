#pragma once

#include <cstdint>
#include <span>

#include "gpualign/aligners/bowtie1/result_format.hpp"

namespace gpualign::bowtie1 {

// Reads one hit range of a search result (result_format.hpp).
class HitRange {
 public:
  explicit HitRange(const std::uint32_t* words) : words_(words) {}

  [[nodiscard]] bool has(std::uint32_t flag) const { return (words_[0] & flag) != 0; }
  [[nodiscard]] std::uint8_t stratum() const { return words_[0] >> Header::kStratumShift & 3; }
  [[nodiscard]] std::uint64_t range_size() const {
    return std::uint64_t{words_[0] >> Header::kSizeHighShift} << 32 | words_[1];
  }
  [[nodiscard]] std::span<const std::uint32_t> edits() const {
    return {words_ + Header::kWords, words_[0] & Header::kEditCountMask};
  }

  [[nodiscard]] std::uint32_t place_count() const { return words_[Header::kPlaceCountWord]; }
  [[nodiscard]] std::uint32_t reference(std::uint32_t place) const { return tail()[2 * place]; }
  [[nodiscard]] std::uint32_t position(std::uint32_t place) const { return tail()[2 * place + 1]; }

  [[nodiscard]] std::uint64_t deferred_count() const {
    return has(Header::kDeferred) ? wide(2) : 0;
  }
  [[nodiscard]] std::uint64_t deferred_row(std::uint64_t nth) const {
    const std::uint64_t row = wide(1) + nth;
    return row < wide(0) + range_size() ? row : row - range_size();
  }

  [[nodiscard]] const std::uint32_t* end() const {
    return tail() + (has(Header::kDeferred) ? Header::kDeferredWords : 2 * place_count());
  }

 private:
  using Header = HitRangeHeader;

  [[nodiscard]] const std::uint32_t* tail() const { return edits().data() + edits().size(); }
  [[nodiscard]] std::uint64_t wide(unsigned index) const {
    return std::uint64_t{tail()[2 * index + 1]} << 32 | tail()[2 * index];
  }

  const std::uint32_t* words_;
};

template <typename Take>
void for_each_range(std::span<const std::uint32_t> words, const Take& take) {
  for (const std::uint32_t* at = words.data(); at != words.data() + words.size();) {
    const HitRange range(at);
    take(range);
    at = range.end();
  }
}

}  // namespace gpualign::bowtie1
