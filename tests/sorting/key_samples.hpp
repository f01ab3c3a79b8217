#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "sorting/key_sorter.hpp"

namespace gpualign::testing {

// Keys within `mask`, a third of them equal, handed over in arrays of uneven length.
inline void expect_stable_sort(sorting::KeySorter& sorter, std::size_t count, std::uint64_t mask) {
  std::mt19937_64 random(count);
  const std::vector<char> records(count);
  std::vector<sorting::SortEntry> entries;
  entries.reserve(count);
  for (const char& record : records) {
    entries.push_back({(random() % 3 == 0 ? 0x123456789 : random()) & mask, &record});
  }
  sorting::SortInput input;
  for (std::size_t at = 0, size = 0; at < count; at += size) {
    size = std::min<std::size_t>(random() % 5000, count - at);
    input.append({entries.data() + at, size});
  }
  std::vector<const char*> sorted(count);
  sorter.sort(input, sorted, 3);

  const auto rank = [&](const char* record) {
    return std::pair(entries.at(record - records.data()).key, record);
  };
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_NE(sorted[i], nullptr);
    ASSERT_TRUE(i == 0 || rank(sorted[i - 1]) < rank(sorted[i])) << i << " of " << count;
  }
}

}  // namespace gpualign::testing
