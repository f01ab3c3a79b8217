#include "reads/faults.hpp"

#include <algorithm>

#include "gpualign/reads.hpp"

namespace gpualign::reads {
namespace {

constexpr std::size_t kExcerptBytes = 60;

bool is_printable(char byte) {
  return byte >= ' ' && byte <= '~';
}

}  // namespace

InputError locate(const RecordFault& fault, const std::string& file, std::uint64_t number,
                  std::string_view name) {
  const std::string label = name.empty() ? "" : " (" + excerpt(name) + ")";
  return InputError(file + ": record " + std::to_string(number) + label + ": " + fault.what());
}

std::string excerpt(std::string_view text) {
  std::string start(text.substr(0, kExcerptBytes));
  std::replace_if(
      start.begin(), start.end(), [](char byte) { return !is_printable(byte); }, '?');
  return text.size() > kExcerptBytes ? start + "..." : start;
}

std::string describe_byte(char byte) {
  if (byte == ' ') return "a blank";
  if (byte == '\t') return "a tab";
  if (is_printable(byte)) return {'\'', byte, '\''};
  return "byte " + std::to_string(static_cast<unsigned char>(byte));
}

std::string describe_counts(std::size_t bases, std::size_t qualities) {
  return "it has " + std::to_string(bases) + (bases == 1 ? " base but " : " bases but ") +
         std::to_string(qualities) + (qualities == 1 ? " quality" : " qualities");
}

RecordFault name_too_long() {
  return RecordFault("the name is longer than the limit of " + std::to_string(kMaxReadNameBytes) +
                     " bytes");
}

}  // namespace gpualign::reads
