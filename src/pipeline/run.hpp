// A whole run: finds the index, chooses the device, and aligns the reads or every sample of a
// sheet.
#pragma once

#include "pipeline/aligner.hpp"
#include "pipeline/run_options.hpp"

namespace gpualign {

// Writes --stats. The caller prints the warnings and the summary; a sheet's are in its logs.
[[nodiscard]] RunStats run_aligner(const RunOptions& options, std::unique_ptr<Aligner> given);

// For --list-devices.
void list_devices();

}  // namespace gpualign
