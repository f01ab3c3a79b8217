#include "counting/sample_counts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace gpualign::counting {

void SampleCounts::operator+=(const SampleCounts& other) {
  std::ranges::transform(rows, other.rows, rows.begin(), std::plus{});
  std::ranges::transform(statuses, other.statuses, statuses.begin(), std::plus{});
}

// Five lines: the version, the fingerprint, the statuses, the rows, and a CRC-32 of those four.
std::string counts_to_text(const SampleCounts& counts, std::uint64_t fingerprint) {
  const std::string text =
      fmt::format("gpualign-counts 1\n{:016x}\n{}\n{}\n", fingerprint,
                  fmt::join(counts.statuses, " "), fmt::join(counts.rows, " "));
  return fmt::format("{}{:08x}\n", text,
                     crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

std::optional<SampleCounts> counts_from_text(std::string_view text, std::size_t rows,
                                             std::uint64_t fingerprint) {
  SampleCounts counts{std::vector<std::uint64_t>(rows)};
  std::string_view rest = text;
  const auto read_line = [&rest](auto& numbers) {
    std::string_view line = take_until(rest, '\n');
    for (std::uint64_t& number : numbers) {
      const std::string_view word = take_until(line, ' ');
      std::from_chars(word.data(), word.data() + word.size(), number);
    }
  };
  take_until(rest, '\n');
  take_until(rest, '\n');
  read_line(counts.statuses);
  read_line(counts.rows);
  // Writing it again checks everything at once.
  if (counts_to_text(counts, fingerprint) != text) return std::nullopt;
  return counts;
}

}  // namespace gpualign::counting
