#include "pipeline/deferred_rows.hpp"

namespace gpualign {
namespace {

constexpr std::size_t kBlockRows = std::size_t{1} << 18;

}  // namespace

void DeferredRows::locate_block() {
  block_.clear();
  taken_ = 0;
  while (block_.size() < kBlockRows && !(words_.empty() && reads_.empty())) {
    if (words_.empty()) {
      if ((reads_.front().flags & search::ReadResult::kHasDeferred) != 0) {
        words_ = results_.words_of(reads_.front());
      }
      reads_ = reads_.subspan(1);
      continue;
    }
    const Record record(words_.data());
    const std::uint64_t mirror = record.has(search::RecordHeader::kMirror) ? 1 : 0;
    for (; rows_done_ < record.deferred_count() && block_.size() < kBlockRows; ++rows_done_) {
      block_.push_back({record.deferred_row(rows_done_), mirror});
    }
    if (rows_done_ == record.deferred_count()) {
      words_ = words_.subspan(record.end() - words_.data());
      rows_done_ = 0;
    }
  }
  backend_.locate(block_);
}

}  // namespace gpualign
