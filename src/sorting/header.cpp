#include "sorting/header.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::sorting {
namespace {

constexpr std::uint64_t kLongest = std::numeric_limits<std::int32_t>::max();

}  // namespace

std::string sorted_header_text(std::string_view text) {
  if (!text.starts_with("@HD\t")) return fmt::format("@HD\tVN:1.6\tSO:coordinate\n{}", text);
  std::string_view fields = take_until(text, '\n');
  std::string line(take_until(fields, '\t'));
  bool has_order = false;
  while (!fields.empty()) {
    const std::string_view field = take_until(fields, '\t');
    if (field.starts_with("GO:") || field.starts_with("SS:")) continue;
    has_order |= field.starts_with("SO:");
    line.append("\t").append(field.starts_with("SO:") ? "SO:coordinate" : field);
  }
  return fmt::format("{}{}\n{}", line, has_order ? "" : "\tSO:coordinate", text);
}

void check_reference_lengths(const Header& header) {
  for (const Header::Reference& reference : header.references) {
    if (reference.length <= kLongest) continue;
    throw InputError(fmt::format(
        "reference '{}' has {} bases, but sorting and filtering take at most {}; split it, or "
        "write plain SAM",
        excerpt(reference.name), reference.length, kLongest));
  }
}

void append_bam_header(const Header& header, ByteBuffer& out) {
  if (header.text.size() > kLongest) {
    throw InputError("the header is longer than BAM allows; write SAM instead");
  }
  out.append("BAM\1");
  append_binary<std::uint32_t>(out, header.text.size());
  out.append(header.text);
  append_binary<std::uint32_t>(out, header.references.size());
  for (const auto& [name, length] : header.references) {
    append_binary<std::uint32_t>(out, name.size() + 1);
    out.append({name.c_str(), name.size() + 1});
    append_binary<std::uint32_t>(out, length);
  }
}

}  // namespace gpualign::sorting
