// The last phase of a sorted run: marks duplicates, then gathers, compresses and writes in parts.
#pragma once

#include "sorting/duplicate_summary.hpp"
#include "sorting/record_sorter.hpp"
#include "sorting/record_writer.hpp"
#include "sorting/sink_options.hpp"
#include "sorting/sort_plan.hpp"

namespace gpualign::sorting {

struct SortStats {
  std::size_t spilled_runs = 0;
  // Wall-clock time after the last record came. With spills, each of the last two has a merge.
  double sort_seconds = 0;
  double mark_seconds = 0;
  double write_seconds = 0;
  DuplicateSummary duplicates;  // if they were marked or removed
};

[[nodiscard]] SortStats write_sorted(RecordSorter& sorter, const SortPlan& plan,
                                     const SinkOptions& options, RecordWriter& writer);

}  // namespace gpualign::sorting
