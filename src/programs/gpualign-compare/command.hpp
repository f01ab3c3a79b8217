#pragma once

#include <ostream>

namespace gpualign::compare {

// As for cmp and diff.
inline constexpr int kAgree = 0;
inline constexpr int kDiffer = 1;
inline constexpr int kCannotCompare = 2;

// All of gpualign-compare: the report goes to `out`, errors to standard error.
[[nodiscard]] int run_command(int argc, const char* const* argv, std::ostream& out);

}  // namespace gpualign::compare
