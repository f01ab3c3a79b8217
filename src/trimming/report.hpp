// What trimming did, for MultiQC and for people.
#pragma once

#include <span>
#include <string>

#include "trimming/options.hpp"
#include "trimming/statistics.hpp"

namespace gpualign::trimming {

// cutadapt's JSON report. `paths` has one entry for single reads and two for pairs. MultiQC names
// the sample after them or, if they are empty and so left out, after the report's file. That name
// must end in .json.
[[nodiscard]] std::string json_report(const TrimOptions& options, const TrimStatistics& statistics,
                                      std::span<const std::string> paths);

// One sentence, without a line end.
[[nodiscard]] std::string summary(const TrimStatistics& statistics, bool paired);

}  // namespace gpualign::trimming
