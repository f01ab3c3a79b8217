// The bit-parallel search gives the matrix's result.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "trimming/bit_search.hpp"
#include "trimming/matrix_search.hpp"

namespace gpualign::trimming {
namespace {

class Draws {
 public:
  explicit Draws(unsigned seed) : random_(seed) {
    // Few letters make for repeats within the adapter, and so for rival alignments.
    letters_ = one_of<std::string_view>({"ACGT", "ACGT", "AC", "AAAAC"});
  }

  AdapterPart adapter() {
    AdapterPart part;
    part.sequence = bases(one_of({1, 3, 5, 8, 10, 12, 13, 19, 21, 33, 58, 70}));
    if (below(4) == 0) {
      for (char& letter : part.sequence) letter = below(6) == 0 ? "NNRYX"[below(5)] : letter;
      part.wildcards = below(5) != 0;
    }
    part.side = one_of({Side::kBack, Side::kBack, Side::kBack, Side::kFront, Side::kEither});
    part.error_rate = one_of({0.0, 0.1, 0.1, 0.1, 0.15, 0.2, 0.34, 0.5});
    part.min_overlap = std::min<int>(one_of({1, 3, 3, 7, 12}), part.sequence.size());
    part.indels = below(5) != 0;
    part.read_wildcards = below(8) == 0;
    return part;
  }

  std::string read(const std::string& adapter) {
    std::string read;
    for (std::size_t copies = one_of({1, 1, 2, 3}); copies > 0; --copies) {
      read += bases(one_of({0, 0, 1, 4, 20, 45, 90}));
      const std::size_t start = below(4) == 0 ? below(adapter.size()) : 0;
      std::string copy = adapter.substr(start, below(2) == 0 ? 1 + below(adapter.size()) : 999);
      for (int edits = one_of({0, 0, 1, 1, 2, 3}); edits > 0; --edits) {
        const std::string other =
            below(8) == 0 ? std::string(1, "NaUR."[below(5)]) : bases(below(2));
        copy.replace(below(copy.size() + 1), below(2), other);
      }
      read += copy;
    }
    return read + bases(one_of({0, 0, 0, 1, 10}));
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string bases(std::size_t count) {
    std::string text(count, 'A');
    for (char& base : text) base = letters_[below(letters_.size())];
    return text;
  }

  std::minstd_rand random_;
  std::string_view letters_;
};

std::string describe(const std::optional<Match>& match) {
  if (!match) return "none";
  return std::to_string(match->start) + "-" + std::to_string(match->end) + " score " +
         std::to_string(match->score) + " errors " + std::to_string(match->errors);
}

// --gtest_random_seed=N tries other cases.
TEST(BitSearch, AgreesWithTheMatrix) {
  constexpr unsigned kAdapters = 600;
  const unsigned first = 1 + kAdapters * GTEST_FLAG_GET(random_seed);
  int inexact = 0;
  int absent = 0;
  std::vector<Cell> column;
  for (unsigned seed = first; seed < first + kAdapters; ++seed) {
    Draws draws(seed);
    const AdapterPart part = draws.adapter();
    const Pattern pattern(part);
    if (!BitSearch::suits(pattern)) continue;
    BitSearch search(pattern);
    for (int i = 0; i < 60; ++i) {
      const std::string read = draws.read(part.sequence);
      if (!BitSearch::suits(read)) continue;
      const std::optional<Match> expected = matrix_search(pattern, read, column);
      const std::optional<Match> found = search.find(pattern, read);
      ASSERT_TRUE(found == expected) << "seed " << seed << ", " << part.sequence << " in " << read
                                     << ": " << describe(found) << ", not " << describe(expected);
      inexact += expected && expected->errors > 0;
      absent += !expected;
    }
  }
  EXPECT_GT(inexact, 3000);
  EXPECT_GT(absent, 3000);
}

}  // namespace
}  // namespace gpualign::trimming
