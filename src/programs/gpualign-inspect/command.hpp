#pragma once

namespace gpualign::inspect {

// The whole of gpualign-inspect or, with `bowtie2`, of gpualign2-inspect. Gives the exit status.
[[nodiscard]] int run_command(int argc, const char* const* argv, bool bowtie2);

}  // namespace gpualign::inspect
