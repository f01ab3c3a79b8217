#include "index/index_image.hpp"

namespace gpualign {

FragmentTable::FragmentTable(const IndexFiles& files) : entries_(files.fragments) {
  view_.text_length = files.text_length();
  view_.count = static_cast<std::uint32_t>(entries_.size());
  view_.whole_mirror = files.mirror && files.mirror->whole_mirror;
  entries_.push_back({view_.text_length, Place::kNowhere, 0});
  // Two to four buckets a fragment, so that a look-up rarely has to search.
  while (view_.text_length >> view_.bucket_shift > 4 * entries_.size()) ++view_.bucket_shift;
  buckets_.resize((view_.text_length >> view_.bucket_shift) + 2);
  std::uint32_t fragment = 0;
  for (std::uint64_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    const std::uint64_t offset = bucket << view_.bucket_shift;
    while (fragment + 1 < view_.count && entries_[fragment + 1].text_start <= offset) ++fragment;
    buckets_[bucket] = fragment;
  }
  view_.entries = entries_.data();
  view_.buckets = buckets_.data();
}

}  // namespace gpualign
