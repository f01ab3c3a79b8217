// The sample sheet: which files hold each sample's reads.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gpualign::samples {

struct SheetEntry {
  std::string name;      // safe as a file name
  std::size_t line = 0;  // of its first row
  std::vector<std::string> reads;
  std::vector<std::string> mates;  // empty, or as many as `reads`
};

// At least one entry, in the sheet's order, with different names and readable files.
// Otherwise throws one InputError that lists the faults by line. Warns on stderr of rows and files
// that it leaves out.
[[nodiscard]] std::vector<SheetEntry> read_sheet(const std::string& path);

}  // namespace gpualign::samples
