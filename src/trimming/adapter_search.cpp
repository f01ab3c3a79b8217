#include "trimming/adapter_search.hpp"

#include "trimming/matrix_search.hpp"

namespace gpualign::trimming {

AdapterSearch::AdapterSearch(const AdapterPart& part) : pattern_(part), rightmost_(part.rightmost) {
  if (BitSearch::suits(pattern_)) bit_search_.emplace(pattern_);
}

std::optional<Match> AdapterSearch::find(std::string_view read) {
  if (!rightmost_) return find_leftmost(read);
  reversed_.resize(read.size());
  std::ranges::reverse_copy(read, reversed_.begin());
  const std::optional<Match> mirrored = find_leftmost(reversed_);
  if (!mirrored) return std::nullopt;
  const int size = static_cast<int>(read.size());
  return Match{size - mirrored->end, size - mirrored->start, mirrored->score, mirrored->errors};
}

std::optional<Match> AdapterSearch::find_leftmost(std::string_view read) {
  if (bit_search_ && BitSearch::suits(read)) return bit_search_->find(pattern_, read);
  return matrix_search(pattern_, read, column_);
}

}  // namespace gpualign::trimming
