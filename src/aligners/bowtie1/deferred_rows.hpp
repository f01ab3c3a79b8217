#pragma once

#include <span>
#include <vector>

#include "aligners/bowtie1/backend.hpp"
#include "aligners/bowtie1/hit_range.hpp"

namespace gpualign::bowtie1 {

// The text offsets of all rows that some reads' searches deferred, in order. They are located a
// block at a time, so memory stays fixed however many there are.
class DeferredRows {
 public:
  DeferredRows(Backend& backend, const SearchResults& results, std::span<const ReadResult> reads)
      : backend_(backend), results_(results), reads_(reads) {}

  // There must be one.
  [[nodiscard]] std::uint64_t next_offset() {
    if (taken_ == block_.size()) locate_block();
    return block_[taken_++].row;
  }

 private:
  void locate_block();

  Backend& backend_;
  const SearchResults& results_;
  std::span<const ReadResult> reads_;     // not yet begun
  std::span<const std::uint32_t> words_;  // what is left of the current read
  std::uint64_t rows_done_ = 0;           // of the record that starts `words_`
  std::vector<RowQuery> block_;
  std::size_t taken_ = 0;
};

}  // namespace gpualign::bowtie1
