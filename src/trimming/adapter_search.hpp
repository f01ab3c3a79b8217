// Finds one adapter sequence in reads, by the fastest search that applies. For one thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trimming/adapter.hpp"
#include "trimming/bit_search.hpp"
#include "trimming/pattern.hpp"

namespace gpualign::trimming {

class AdapterSearch {
 public:
  explicit AdapterSearch(const AdapterPart& part);

  [[nodiscard]] std::optional<Match> find(std::string_view read);

 private:
  [[nodiscard]] std::optional<Match> find_leftmost(std::string_view read);

  Pattern pattern_;
  bool rightmost_;
  std::optional<BitSearch> bit_search_;
  std::vector<Cell> column_;
  std::string reversed_;
};

}  // namespace gpualign::trimming
