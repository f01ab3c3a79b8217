// Delimited text as spreadsheets save it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpualign::samples {

// The file as UTF-8 with LF line ends and no byte-order mark. Throws InputError.
[[nodiscard]] std::string read_text(const std::string& path);

[[nodiscard]] bool is_utf8(std::string_view text);

// Without the blanks around it, no-break and zero-width spaces among them.
[[nodiscard]] std::string_view trimmed(std::string_view text);

struct Row {
  std::vector<std::string> cells;  // unquoted and trimmed
  bool badly_quoted = false;       // a quote is never closed, or text follows a closing one
};

// Takes one row off the front of `text`. A quoted cell may span lines.
[[nodiscard]] Row take_row(std::string_view& text, char delimiter);

}  // namespace gpualign::samples
