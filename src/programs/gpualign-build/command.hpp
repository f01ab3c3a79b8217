#pragma once

namespace gpualign::build {

// The whole of gpualign-build or, with `bowtie2`, of gpualign2-build. Gives the exit status.
[[nodiscard]] int run_command(int argc, const char* const* argv, bool bowtie2);

}  // namespace gpualign::build
