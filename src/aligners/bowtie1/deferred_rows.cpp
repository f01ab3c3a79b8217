#include "aligners/bowtie1/deferred_rows.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr std::size_t kBlockRows = std::size_t{1} << 18;

}  // namespace

void DeferredRows::locate_block() {
  block_.clear();
  taken_ = 0;
  while (block_.size() < kBlockRows && !(words_.empty() && reads_.empty())) {
    if (words_.empty()) {
      if ((reads_.front().flags & ReadResult::kHasDeferred) != 0) {
        words_ = results_.words_of(reads_.front());
      }
      reads_ = reads_.subspan(1);
      continue;
    }
    const HitRange range(words_.data());
    const std::uint64_t mirror = range.has(HitRangeHeader::kMirror) ? 1 : 0;
    for (; rows_done_ < range.deferred_count() && block_.size() < kBlockRows; ++rows_done_) {
      block_.push_back({range.deferred_row(rows_done_), mirror});
    }
    if (rows_done_ == range.deferred_count()) {
      words_ = words_.subspan(range.end() - words_.data());
      rows_done_ = 0;
    }
  }
  backend_.locate(block_);
}

}  // namespace gpualign::bowtie1
