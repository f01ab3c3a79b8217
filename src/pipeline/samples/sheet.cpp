#include "pipeline/samples/sheet.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "pipeline/samples/table.hpp"

namespace gpualign::samples {
namespace {

namespace fs = std::filesystem;

// Leaves room, within a file name's 255 bytes, for suffixes and temporary names.
constexpr std::size_t kMaxNameBytes = 160;
constexpr std::size_t kMaxListedFaults = 20;

enum class Column { kSample, kReads, kMates, kReplicate };

// Headings are compared by their letters and digits alone, in lower case.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (const unsigned char letter : heading) {
    if (std::isalnum(letter) != 0) key += static_cast<char>(std::tolower(letter));
  }
  return key;
}

std::optional<Column> column_named(const std::string& key) {
  if (key == "sample") return Column::kSample;
  if (key == "reads" || key == "reads1" || key == "fastq1") return Column::kReads;
  if (key == "reads2" || key == "fastq2") return Column::kMates;
  if (key == "replicate") return Column::kReplicate;
  return std::nullopt;
}

struct Header {
  char delimiter = '\t';
  std::vector<std::string> headings;
  std::multimap<Column, std::size_t> positions;
  bool is_nf_core = false;

  [[nodiscard]] std::string cell(const Row& row, Column column) const {
    const auto found = positions.find(column);
    return found != positions.end() && found->second < row.cells.size() ? row.cells[found->second]
                                                                        : "";
  }
  [[nodiscard]] bool has(Column column, std::size_t position) const {
    const auto found = positions.find(column);
    return found != positions.end() && found->second == position;
  }
};

std::optional<Header> as_header(std::string_view line) {
  // Keeps the refusal of a file of reads, given by mistake, quick.
  if (heading_key(line).find("sample") == std::string::npos) return std::nullopt;
  for (const char delimiter : {'\t', ',', ';', '|'}) {
    std::string_view rest = line;
    Header header{delimiter, take_row(rest, delimiter).cells, {}};
    for (std::size_t position = 0; position < header.headings.size(); ++position) {
      const std::string key = heading_key(header.headings[position]);
      if (const auto column = column_named(key)) header.positions.emplace(*column, position);
      header.is_nf_core |= key == "fastq1";
    }
    if (header.positions.contains(Column::kSample) && header.positions.contains(Column::kReads)) {
      return header;
    }
  }
  return std::nullopt;
}

// A column of second mates under another heading must not turn pairs into single reads unnoticed.
void check_header(const Header& header) {
  for (const auto& [column, position] : header.positions) {
    if (header.positions.count(column) > 1) {
      throw InputError("another column means the same as '" + header.headings[position] + "'");
    }
  }
  if (header.positions.contains(Column::kMates)) return;
  const std::set<std::string> near_misses = {"read2", "r2",    "fq2",  "fastqr2", "readsr2",
                                             "mate2", "mates", "mate", "file2",   "reverse"};
  for (const std::string& heading : header.headings) {
    if (near_misses.contains(heading_key(heading))) {
      throw InputError("name the column '" + heading + "' 'reads2' if it holds second mates, " +
                       "and otherwise something else");
    }
  }
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; });
}

void check_name(const std::string& name) {
  if (name.empty()) throw InputError("the sample has no name");
  if (has_control_character(name)) {
    throw InputError("the sample's name holds a tab, a line break or another control character");
  }
  if (!is_utf8(name)) throw InputError("the sample's name is not UTF-8; save the sheet as UTF-8");
  if (name.size() > kMaxNameBytes) {
    throw InputError(fmt::format("the sample's name is longer than {} bytes", kMaxNameBytes));
  }
  if (name.find_first_of("/\\") != std::string::npos || name.starts_with('.')) {
    throw InputError("the sample's name '" + name +
                     "' becomes a file name, so it cannot hold a slash or start with a dot");
  }
}

// Opens nothing: a named pipe can be read only once.
void check_readable(const std::string& file, const fs::path& sheet_folder) {
  if (has_control_character(file)) throw InputError("a file's name holds a control character");
  if (file == "-") throw InputError("a sample cannot be read from standard input");
  std::error_code ignored;
  if (access(file.c_str(), R_OK) != 0) {
    std::string message = "cannot read '" + file + "': " + errno_text(errno);
    if (fs::path(file).is_relative() && !sheet_folder.empty() &&
        fs::exists(sheet_folder / file, ignored)) {
      message += " (it lies beside the sheet, but paths start from the working directory)";
    }
    if (file.find_first_of("*?~$") != std::string::npos)
      message += " (*, ~ and $ are not expanded in a sheet)";
    throw InputError(message);
  }
  if (fs::is_directory(file, ignored)) throw InputError("'" + file + "' is a folder, not a file");
}

// R and spreadsheets write these for an empty cell.
bool means_nothing(const std::string& cell) {
  return cell.empty() || cell == "NA" || cell == "N/A" || cell == "#N/A";
}

// "#1" is a likely name for a sample, and an unlikely comment.
bool is_comment(std::string_view text) {
  return text.starts_with('#') &&
         (text.size() == 1 || std::isdigit(static_cast<unsigned char>(text[1])) == 0);
}

// Whether text that is about to be ignored holds a file that exists, or is named as reads are.
bool names_a_file(std::string text) {
  std::ranges::replace_if(
      text, [](char byte) { return std::string_view("\t\n;|\"").find(byte) != std::string::npos; },
      ',');
  for (std::string_view rest = text; !rest.empty();) {
    const fs::path file = trimmed(take_until(rest, ','));
    if (file.empty()) continue;
    for (const fs::path& name : {file, file.stem()}) {  // the stem, in case it is compressed
      const std::string ending = heading_key(name.extension().native());
      if (ending == "fq" || ending == "fastq" || ending == "fa" || ending == "fasta") return true;
    }
    std::error_code absent;
    if (fs::exists(file, absent) && !fs::is_directory(file, absent)) return true;
  }
  return false;
}

class SheetReader {
 public:
  explicit SheetReader(const std::string& path) : path_(path), text_(read_text(path)) {}

  std::vector<SheetEntry> read() && {
    find_header();
    doubt_lines_above_header();
    while (!rest_.empty()) {
      if (is_comment(rest_)) {
        skip_comment();
      } else {
        noting_faults([&] { add(take_next_row()); });
      }
    }
    throw_faults();
    warn_of_doubts();
    if (entries_.empty()) throw InputError(path_ + ": no sample follows the header");
    return std::move(entries_);
  }

 private:
  std::string_view take_line() {
    line_ = next_line_++;
    return take_until(rest_, '\n');
  }

  void skip_comment() {
    const std::string_view text = take_line();
    const std::optional<Header> repeated = as_header(text);
    if (repeated && std::ranges::includes(header_.positions, repeated->positions)) return;
    // "#ctrl" may be meant as a name.
    if (repeated || text.find(header_.delimiter) != std::string_view::npos) {
      doubt("skipping", "row(s) that start with '#'", "quote such a name to keep it");
    }
  }

  // Notes something on this line that may be meant as it is, but more likely loses reads.
  void doubt(const std::string& action, const std::string& subject, const std::string& remedy) {
    ++doubts_.try_emplace(subject, Doubt{action, remedy, line_}).first->second.count;
  }

  void warn_of_doubts() const {
    for (const auto& [subject, noted] : doubts_) {
      const std::string warning =
          fmt::format("{}: {} {} {}, from line {} on; {}", path_, noted.action, noted.count,
                      subject, noted.first_line, noted.remedy);
      std::fputs(warning_line(warning).c_str(), stderr);
    }
  }

  void doubt_lines_above_header() {
    std::string_view above = text_;
    for (line_ = 1; line_ + 1 < next_line_; ++line_) {
      if (names_a_file(std::string(take_until(above, '\n')))) {
        doubt("skipping", "row(s) with a file above the header", "move samples below it");
      }
    }
  }

  void doubt_unused_files(const Row& row) {
    const bool spans_lines = next_line_ > line_ + (rest_.empty() && !text_.ends_with('\n') ? 0 : 1);
    for (std::size_t position = 0; position < row.cells.size(); ++position) {
      const std::string& cell = row.cells[position];
      if (header_.has(Column::kReads, position) || header_.has(Column::kMates, position) ||
          !names_a_file(cell))
        continue;
      if (spans_lines && cell.find(header_.delimiter) != std::string::npos) {
        doubt("ignoring", "row(s) or more inside quotes that span lines",
              "a lone \" opens a quoted cell, so write out what a ditto mark stands for");
      } else if (!header_.has(Column::kSample, position)) {
        doubt("ignoring",
              fmt::format("file(s) in column {}, '{}'", position + 1,
                          excerpt(header_.headings[position])),
              "only 'reads' and 'reads2', for second mates, are aligned");
      }
    }
  }

  Row take_next_row() {
    const char* const start = rest_.data();
    const std::size_t size = rest_.size();
    Row row = take_row(rest_, header_.delimiter);
    line_ = next_line_;
    next_line_ += std::count(start, start + (size - rest_.size()), '\n');
    return row;
  }

  void find_header() {
    while (!rest_.empty()) {
      if (auto header = as_header(take_line())) {
        header_ = std::move(*header);
        noting_faults([&] { check_header(header_); });
        throw_faults();
        return;
      }
    }
    throw InputError(path_ + ": no line is a header with the columns 'sample' and 'reads' " +
                     "(or 'fastq_1'), separated by tabs, commas or semicolons");
  }

  template <typename Check>
  void noting_faults(const Check& check) {
    try {
      check();
    } catch (const InputError& error) {
      if (++fault_count_ <= kMaxListedFaults) {
        faults_.push_back(fmt::format("line {}: {}", line_, error.what()));
      }
    }
  }

  void throw_faults() const {
    if (fault_count_ == 0) return;
    if (fault_count_ == 1) throw InputError(path_ + ": " + faults_.front());
    std::string message = fmt::format("{}: {} rows have faults", path_, fault_count_);
    for (const std::string& fault : faults_) message += "\n  " + fault;
    throw InputError(fault_count_ > faults_.size() ? message + "\n  ..." : message);
  }

  // A cell lists files with commas between them, as the command line does.
  [[nodiscard]] std::vector<std::string> files_in(const std::string& cell) const {
    std::vector<std::string> files;
    if (means_nothing(cell)) return files;
    for (std::string_view rest = cell; !rest.empty();) {
      const std::string_view file = trimmed(take_until(rest, ','));
      if (!file.empty()) check_readable(files.emplace_back(file), fs::path(path_).parent_path());
    }
    return files;
  }

  void check_shape(const Row& row) const {
    if (row.badly_quoted) throw InputError("a quote is not closed at the end of its cell");
    for (std::size_t position = header_.headings.size(); position < row.cells.size(); ++position) {
      if (!row.cells[position].empty()) {
        throw InputError("the row has more cells than the header; put a list of files in quotes");
      }
    }
  }

  void add(const Row& row) {
    check_shape(row);
    // Sheets joined with `cat` repeat their header.
    if (std::ranges::all_of(row.cells, &std::string::empty) || row.cells == header_.headings) {
      return;
    }
    doubt_unused_files(row);
    SheetEntry entry{header_.cell(row, Column::kSample), line_, {}, {}};
    check_name(entry.name);
    entry.reads = files_in(header_.cell(row, Column::kReads));
    entry.mates = files_in(header_.cell(row, Column::kMates));
    if (entry.reads.empty()) throw InputError("sample '" + entry.name + "' has no file of reads");
    if (!entry.mates.empty() && entry.mates.size() != entry.reads.size()) {
      throw InputError("sample '" + entry.name +
                       "' needs as many files of second mates as of first");
    }
    const std::string replicate = header_.cell(row, Column::kReplicate);
    const auto [seen, is_new] = seen_.try_emplace(entry.name, Seen{entries_.size(), replicate, {}});
    check_new_files(entry, seen->second.files);
    if (is_new) {
      entries_.push_back(std::move(entry));
    } else {
      join(entries_[seen->second.entry], entry, replicate == seen->second.replicate);
    }
  }

  // In nf-core's sheets, rows with one name are lanes of one sample. In others they are a slip.
  void join(SheetEntry& first, const SheetEntry& next, bool same_replicate) const {
    const std::string repeated =
        fmt::format("sample '{}' is also on line {}", first.name, first.line);
    if (!header_.is_nf_core) {
      throw InputError(repeated + "; rename one, or list the files in one cell with commas");
    }
    if (!same_replicate) throw InputError(repeated + " as another replicate; rename one");
    if (first.mates.empty() != next.mates.empty()) {
      throw InputError(repeated + ", and only one of the rows is paired");
    }
    first.reads.insert(first.reads.end(), next.reads.begin(), next.reads.end());
    first.mates.insert(first.mates.end(), next.mates.begin(), next.mates.end());
  }

  // `listed` has the sample's files from earlier rows, and gains this row's.
  void check_new_files(const SheetEntry& row, std::set<fs::path>& listed) {
    for (const auto* list : {&row.reads, &row.mates}) {
      for (const std::string& file : *list) {
        if (!listed.insert(fs::absolute(file).lexically_normal()).second) {
          throw InputError("sample '" + row.name + "' lists '" + file + "' twice");
        }
        const std::optional<std::string> other = name_of_mates_file(file);
        if (row.mates.empty() && other &&
            listed.contains(fs::absolute(*other).lexically_normal())) {
          doubt("taking", "file(s) named like second mates for single reads",
                "mates go in 'reads2'");
        }
      }
    }
  }

  struct Doubt {
    std::string action;
    std::string remedy;
    std::size_t first_line;
    std::size_t count = 0;
  };

  struct Seen {
    std::size_t entry;
    std::string replicate;
    std::set<fs::path> files;
  };

  std::string path_;
  std::string text_;
  std::string_view rest_ = text_;
  std::size_t line_ = 0;  // where the row last taken starts
  std::size_t next_line_ = 1;
  Header header_;
  std::vector<SheetEntry> entries_;
  std::map<std::string, Seen> seen_;
  std::vector<std::string> faults_;
  std::size_t fault_count_ = 0;
  std::map<std::string, Doubt> doubts_;  // by subject
};

}  // namespace

std::vector<SheetEntry> read_sheet(const std::string& path) {
  return SheetReader(path).read();
}

}  // namespace gpualign::samples
