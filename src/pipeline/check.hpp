// --check: what a run would refuse at its start, found without a device and without writing a file.
#pragma once

#include "pipeline/aligner.hpp"
#include "pipeline/run_options.hpp"

namespace gpualign {

// Throws the first fault. The index comes last, and its line is printed even then, so that a script
// can tell a run that lacks only its index. docs/clusters.md lists the lines; scripts read them.
void check_run(const RunOptions& options, const Aligner& aligner);

}  // namespace gpualign
