#include "aligners/bowtie1/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpualign::bowtie1 {
namespace {

std::string share_line(const char* label, std::uint64_t count, std::uint64_t reads) {
  const double percent =
      reads == 0 ? 0 : 100.0 * static_cast<double>(count) / static_cast<double>(reads);
  return fmt::format("# reads {}: {} ({:.2f}%)\n", label, count, percent);
}

std::string reported_line(const ReadCounts& counts) {
  const std::uint64_t singles = counts.single_alignments, pairs = counts.paired_alignments;
  if (pairs == 0 && singles == 0) return "No alignments\n";
  if (pairs == 0) return fmt::format("Reported {} alignments\n", singles);
  if (singles == 0) return fmt::format("Reported {} paired-end alignments\n", pairs);
  return fmt::format("Reported {} paired-end alignments and {} singleton alignments\n", pairs,
                     singles);
}

std::string count_of_reads(std::uint64_t count) {
  return std::to_string(count) + (count == 1 ? " read" : " reads");
}

const char* search_label(const SearchOptions& search) {
  if (search.seeded) return "Seeded quality full-index search";
  if (search.mismatches == 0) return "Time for 0-mismatch search";
  if (search.mismatches == 1) return "Time for 1-mismatch full-index search";
  return "End-to-end 2/3-mismatch full-index search";
}

}  // namespace

std::string summary_text(const ReadCounts& counts, const SearchOptions& search) {
  std::string text = fmt::format("# reads processed: {}\n", counts.reads);
  text += share_line("with at least one alignment", counts.reads - counts.unaligned, counts.reads);
  text += share_line("that failed to align", counts.unaligned, counts.reads);
  if (counts.over_limit > 0) {
    text += share_line(search.sample_over_limit ? "with alignments sampled due to -M"
                                                : "with alignments suppressed due to -m",
                       counts.over_limit, counts.reads);
  }
  return text + reported_line(counts);
}

void read_summary_line(const std::string& line, SummaryFigures& figures) {
  if (line.starts_with("# reads processed: ")) {
    figures.reads = std::strtoull(&line[line.rfind(' ')], nullptr, 10);
  } else if (line.starts_with("# reads with at least one alignment: ")) {
    figures.percent_aligned = line.substr(line.rfind('(') + 1);
    std::erase(figures.percent_aligned, ')');
  }
}

std::vector<std::string> count_warnings(const ReadCounts& counts, const SearchOptions& search) {
  std::vector<std::string> warnings;
  if (counts.too_short > 0) {
    warnings.push_back("too short for this search, and so unaligned: " +
                       count_of_reads(counts.too_short));
  }
  if (counts.cut_short > 0 && search.report_limit == kUnlimited) {
    warnings.push_back("--maxbts ended the search early for " + count_of_reads(counts.cut_short) +
                       ", so -a may have missed alignments; -y finds them all");
  }
  return warnings;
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

}  // namespace gpualign::bowtie1
