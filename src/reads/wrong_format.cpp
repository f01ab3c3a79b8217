#include "reads/wrong_format.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reads/encodings.hpp"

namespace gpualign::reads {
namespace {

constexpr auto kAbsent = std::string_view::npos;

std::optional<std::string> not_reads(std::string_view start) {
  if (auto cause = why_not_sequence_text(start)) return cause;
  if (start.substr(0, start.find_first_of("\r\n")).find('\0') != kAbsent) {
    return "this is binary data, not reads";
  }
  // Their files start with comments, so the parser would not get to see a read.
  while (start.starts_with('#') || start.starts_with('>')) take_until(start, '\n');
  if (is_colorspace(without_line_ends(take_until(start, '\n')))) return kColorspaceAdvice;
  return std::nullopt;
}

// What the first line would be, read with no option to go by.
std::optional<ReadFormat> likely_format(std::string_view line) {
  if (line.starts_with('@')) return ReadFormat::kFastq;
  if (line.starts_with('>')) return ReadFormat::kFasta;
  if (std::count(line.begin(), line.end(), '\t') >= 2) return ReadFormat::kTabbed;
  if (is_bases(line)) return ReadFormat::kRaw;
  return std::nullopt;
}

bool fits(std::string_view line, ReadFormat format) {
  switch (format) {
    case ReadFormat::kFastq:
    case ReadFormat::kInterleaved: return line.starts_with('@');
    case ReadFormat::kFasta:
    case ReadFormat::kInterleavedFasta: return line.starts_with('>');
    case ReadFormat::kRaw: return !line.starts_with('@') && !line.starts_with('>');
    case ReadFormat::kWindows: return !line.starts_with('@');
    case ReadFormat::kTabbed:
    case ReadFormat::kTabbedWithTwoNames:
    case ReadFormat::kQseq: return line.find('\t') != kAbsent || !likely_format(line);
    case ReadFormat::kCommandLine: break;
  }
  return true;
}

std::string advice(std::string_view line, ReadFormat given) {
  const std::optional<ReadFormat> likely = likely_format(line);
  if (likely == ReadFormat::kFastq) return "this looks like FASTQ; read it with -q, the default";
  if (likely == ReadFormat::kFasta) return "this looks like FASTA; read it with -f";
  if (likely == ReadFormat::kTabbed)
    return "this looks like tab-separated reads; read it with --12";
  if (likely == ReadFormat::kRaw) return "this looks like one sequence per line; read it with -r";
  return std::string("this is not ") + (is_fastq(given) ? "FASTQ" : "FASTA") +
         ": it starts with '" + excerpt(line) + "'";
}

}  // namespace

void refuse_wrong_format(const std::string& file, std::string_view start, ReadFormat format) {
  start = without_byte_order_mark(start);
  if (const auto cause = not_reads(start)) throw InputError(file + ": " + *cause);

  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == kAbsent) return;
  // If nothing comes before the line, kAbsent + 1 is 0.
  start.remove_prefix(start.find_last_of("\r\n", first) + 1);
  const std::size_t line_end = start.find_first_of("\r\n");
  if (line_end == kAbsent && (is_tabbed(format) || format == ReadFormat::kQseq))
    return;  // its tabs may yet come
  const std::string_view line = start.substr(0, line_end);
  if (!fits(line, format)) throw InputError(file + ": record 1: " + advice(line, format));
}

}  // namespace gpualign::reads
