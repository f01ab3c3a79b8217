// The search for a regular adapter with one bit for each base of the read. It gives the result of
// matrix_search.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "trimming/letter_finder.hpp"
#include "trimming/pattern.hpp"
#include "trimming/position_set.hpp"

namespace gpualign::trimming {

class BitSearch {
 public:
  // The short cuts are proved for these patterns and reads only.
  [[nodiscard]] static bool suits(const Pattern& pattern);
  [[nodiscard]] static bool suits(std::string_view read) {
    return read.size() > 1 && read.size() < PositionSet<5>::kCapacity;
  }

  explicit BitSearch(const Pattern& pattern);

  // `pattern` is the one given to the constructor.
  [[nodiscard]] std::optional<Match> find(const Pattern& pattern, std::string_view read);

 private:
  template <int kWords>
  class Run;
  template <int kWords>
  using Table = std::vector<PositionSet<kWords>>;

  // Letters [start, end) of the adapter, and where they may start among the read's last 64 bases.
  struct TailWord {
    int start = 0;
    int end = 0;
    std::uint64_t starts = 0;
  };

  // What settles the overlap of a 3' adapter with the read's end, if it is short and exact.
  struct TailTest {
    TailWord exact;                 // the longest overlap that may have no error
    std::vector<TailWord> inexact;  // any longer overlap holds one of these
  };

  [[nodiscard]] static std::optional<TailTest> make_tail_test(const Pattern& pattern);

  LetterFinder letter_finder_;
  std::optional<TailTest> tail_test_;
  std::vector<int> prefix_errors_;  // by length: the errors allowed to a start of the adapter
  std::tuple<Table<1>, Table<2>, Table<3>, Table<5>> tables_;
  std::vector<Cell> column_;
};

}  // namespace gpualign::trimming
