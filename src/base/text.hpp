// What every reader of people's files needs to know about text, and how messages quote it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace gpualign {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Of the names of compressed files of reads.
inline constexpr std::array kCompressedEndings = {".gz", ".bgz", ".bz2", ".xz", ".zst"};

// Letters that stand for an unknown base in a reference.
inline constexpr std::string_view kGapLetters = "BDHKMNRSVWXYbdhkmnrsvwxy-";

[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

[[nodiscard]] constexpr bool starts_as_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

[[nodiscard]] constexpr bool is_whitespace(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

// Visible ASCII: no blank.
[[nodiscard]] constexpr bool is_graphic(char byte) {
  return byte >= '!' && byte <= '~';
}

// Printable ASCII, a tab or a line end.
[[nodiscard]] constexpr bool is_text_byte(char byte) {
  return is_graphic(byte) || byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

// Only A, C, G, T, U and N, in either case, and at least one.
[[nodiscard]] constexpr bool is_bases(std::string_view text) {
  return !text.empty() && text.find_first_not_of("ACGTUNacgtun") == std::string_view::npos;
}

// What alignments call a read or a reference.
[[nodiscard]] constexpr std::string_view first_word(std::string_view name) {
  return {name.begin(), std::find_if(name.begin(), name.end(), is_whitespace)};
}

// Takes the text up to the first `separator` off `text`, and the separator too.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// What a file that starts so is, and what to do, if it is of a kind that people take for sequences.
[[nodiscard]] std::optional<std::string> why_not_sequence_text(std::string_view start);

// The start of `text`, safe to print on a terminal.
[[nodiscard]] std::string excerpt(std::string_view text);

// With a blank for each byte that could end a field or a line.
[[nodiscard]] std::string without_control_bytes(std::string text);

// "'*'", "a blank" or "byte 27".
[[nodiscard]] std::string describe_byte(char byte);

// x_R2.fq for x_R1.fq, x_1.fq for x_2.fq, and so on.
[[nodiscard]] std::optional<std::string> name_of_mates_file(std::string file);

// How messages name an input, of which "-" is standard input.
[[nodiscard]] std::string input_label(const std::string& path);

}  // namespace gpualign
