// The search for an adapter by a banded matrix. It serves every kind of adapter and any length of
// read, and defines the result that BitSearch reaches faster.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "trimming/pattern.hpp"

namespace gpualign::trimming {

// `column` is scratch space.
[[nodiscard]] std::optional<Match> matrix_search(const Pattern& pattern, std::string_view read,
                                                 std::vector<Cell>& column);

}  // namespace gpualign::trimming
