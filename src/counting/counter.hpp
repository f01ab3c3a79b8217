// Counts one sample's final records.
#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <string_view>

#include "counting/count_table.hpp"
#include "counting/mate_matcher.hpp"
#include "counting/sample_counts.hpp"

namespace gpualign::counting {

class Counter {
 public:
  // `table` must outlive the counter.
  Counter(const CountTable& table, MateSettings settings)
      : table_(table), mates_(std::move(settings)) {}

  // Takes whole BAM-encoded records, from any number of threads at once and in any order of runs.
  // `run_number` rises in file order, and may skip.
  void add(std::string_view run, std::uint64_t run_number);

  // After the last `add`.
  [[nodiscard]] SampleCounts finish();

 private:
  void count(std::string_view run, std::uint64_t run_number, SampleCounts& counts);

  const CountTable& table_;
  MateMatcher mates_;
  std::mutex mutex_;
  // As many as there were callers at once: most reads may go to one row, so sharing would be slow.
  std::list<SampleCounts> idle_counts_;
};

}  // namespace gpualign::counting
