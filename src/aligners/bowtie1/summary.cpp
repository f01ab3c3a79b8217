// The lines that end a run on standard error.
#include <algorithm>
#include <array>
#include <cstdio>

#include "gpualign/report.hpp"
#include "util/text.hpp"

namespace gpualign {
namespace {

std::string share_line(const std::string& label, std::uint64_t count, std::uint64_t reads) {
  const double percent =
      reads == 0 ? 0 : 100.0 * static_cast<double>(count) / static_cast<double>(reads);
  std::array<char, 32> share{};
  std::snprintf(share.data(), share.size(), " (%.2f%%)\n", percent);
  return "# reads " + label + ": " + std::to_string(count) + share.data();
}

std::string reported_line(const ReadCounts& counts) {
  const std::string singles = std::to_string(counts.single_alignments);
  if (counts.paired_alignments == 0) {
    return counts.single_alignments == 0 ? "No alignments\n"
                                         : "Reported " + singles + " alignments\n";
  }
  return "Reported " + std::to_string(counts.paired_alignments) + " paired-end alignments" +
         (counts.single_alignments == 0 ? "\n" : " and " + singles + " singleton alignments\n");
}

std::string count_of_reads(std::uint64_t count) {
  return std::to_string(count) + (count == 1 ? " read" : " reads");
}

std::string time_line(const std::string& label, double seconds) {
  const auto whole = static_cast<unsigned>(std::max(seconds, 0.0));
  std::array<char, 32> clock{};
  std::snprintf(clock.data(), clock.size(), ": %02u:%02u:%02u\n", whole / 3600, whole / 60 % 60,
                whole % 60);
  return label + clock.data();
}

const char* search_label(const SearchOptions& search) {
  if (search.seeded) return "Seeded quality full-index search";
  if (search.mismatches == 0) return "Time for 0-mismatch search";
  if (search.mismatches == 1) return "Time for 1-mismatch full-index search";
  return "End-to-end 2/3-mismatch full-index search";
}

}  // namespace

std::string summary_text(const RunResult& result, const SearchOptions& search) {
  const ReadCounts& counts = result.counts;
  std::string text = "# reads processed: " + std::to_string(counts.reads) + "\n";
  text += share_line("with at least one alignment", counts.reads - counts.unaligned, counts.reads);
  text += share_line("that failed to align", counts.unaligned, counts.reads);
  if (counts.over_limit > 0) {
    text += share_line(search.sample_over_limit ? "with alignments sampled due to -M"
                                                : "with alignments suppressed due to -m",
                       counts.over_limit, counts.reads);
  }
  return text + reported_line(counts);
}

std::string warning_line(std::string_view sentence) {
  // The sentence may quote a name, which must neither end the line nor steer the terminal.
  return "# warning: " + without_control_bytes(std::string(sentence)) + "\n";
}

std::string warnings_text(const RunResult& result, const AlignOptions& options) {
  std::string text;
  for (const std::string& alert : result.alerts) text += warning_line(alert);
  if (options.quiet) return text;
  const ReadCounts& counts = result.counts;
  for (const std::string& warning : result.warnings) text += warning_line(warning);
  if (counts.too_short > 0) {
    text += warning_line("too short for this search, and so unaligned: " +
                         count_of_reads(counts.too_short));
  }
  if (counts.cut_short > 0 && options.search.report_limit == kUnlimited) {
    text += warning_line("--maxbts ended the search early for " + count_of_reads(counts.cut_short) +
                         ", so -a may have missed alignments; -y finds them all");
  }
  return text;
}

std::string times_before_summary(const RunStats& stats, const AlignOptions& options) {
  // The index's files load together, so the forward index stands for all of them.
  const SearchOptions& search = options.search;
  std::string text = time_line("Time loading forward index", stats.index_seconds);
  if (search.seeded || search.mismatches > 0) text += time_line("Time loading mirror index", 0);
  if (options.input.may_hold_pairs()) {
    text.insert(search.seeded ? 0 : text.size(), time_line("Time loading reference", 0));
  }
  return text + time_line(search_label(search), stats.total_seconds - stats.index_seconds);
}

std::string times_after_summary(const RunStats& stats) {
  // Bowtie's "searching" includes loading the index.
  return time_line("Time searching", stats.total_seconds) +
         time_line("Overall time", stats.total_seconds);
}

}  // namespace gpualign
