// The values that options take.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign {
namespace {

[[noreturn]] void reject(std::string_view text, const std::string& wanted) {
  throw InputError("expected " + wanted + ", not '" + std::string(text) + "'");
}

// Takes the number that `text` starts with off it. NaN if there is none.
double take_decimal(std::string_view& text) {
  double value = NAN;
  const char* end =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed).ptr;
  text.remove_prefix(end - text.data());
  return value;
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const char* end = text.data() + text.size();
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end || value < least || value > most) {
    reject(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

double parse_decimal(std::string_view text, double least, double most, std::string_view unit) {
  std::string_view rest = text;
  const double value = take_decimal(rest);
  if (rest.empty() && value >= least && value <= most) return value;
  reject(text, fmt::format("{} from {} to {}", unit, least, most));
}

std::uint64_t parse_byte_size(std::string_view text) {
  std::string_view rest = text;
  const double count = take_decimal(rest);
  std::string unit(rest);
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  double scale = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    scale *= 1024;
    if (unit != prefix && unit != prefix + "B" && unit != prefix + "IB") continue;
    if (const double bytes = count * scale; bytes >= 1 && bytes < 0x1p63) {
      return static_cast<std::uint64_t>(bytes);
    }
  }
  reject(text, "a size with its unit, such as 7G or 500M");
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (quote == 0 && (is_whitespace(byte) || (byte == '\\' && next == '\n'))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (byte == quote || (quote == 0 && (byte == '"' || byte == '\''))) {
      quote = quote == 0 ? byte : '\0';
    } else if (byte == '\\' && next != 0 &&
               (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++at];
    } else {
      words.back() += byte;
    }
  }
  if (quote != 0) throw InputError(fmt::format("the quote {} is never closed", quote));
  return words;
}

std::vector<std::string> split_commas(std::string_view list) {
  std::vector<std::string> entries;
  while (!list.empty()) {
    if (const auto entry = take_until(list, ','); !entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

std::vector<std::string> split_file_list(std::string_view list) {
  constexpr std::size_t kMostParts = 8;
  const auto is_file = [](const std::string& path) {
    std::error_code absent;
    return std::filesystem::exists(path, absent) && !std::filesystem::is_directory(path, absent);
  };
  const std::vector<std::string> parts = split_commas(list);
  std::vector<std::string> files;
  for (std::size_t first = 0, last = 0; first < parts.size(); first = ++last) {
    std::string name = parts[first];
    while (!is_file(name) && ++last < std::min(first + kMostParts, parts.size()))
      name += "," + parts[last];
    if (!is_file(name)) name = parts[last = first];
    files.push_back(name);
  }
  return files;
}

}  // namespace gpualign
