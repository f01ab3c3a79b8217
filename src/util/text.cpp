#include "util/text.hpp"

namespace gpualign {

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 60;
  std::string start(text.substr(0, kMostBytes));
  std::ranges::replace_if(
      start, [](char byte) { return byte != ' ' && !is_graphic(byte); }, '?');
  return text.size() > kMostBytes ? start + "..." : start;
}

std::string without_control_bytes(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text;
}

std::string describe_byte(char byte) {
  if (byte == ' ') return "a blank";
  if (byte == '\t') return "a tab";
  if (is_graphic(byte)) return {'\'', byte, '\''};
  return "byte " + std::to_string(static_cast<unsigned char>(byte));
}

std::string input_label(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace gpualign
