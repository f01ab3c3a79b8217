#include "records/paths.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/byte_source.hpp"
#include "io/output_file.hpp"

namespace gpualign::records {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSniffedBytes = 1 << 16;
constexpr std::size_t kLeastBases = 8;  // fewer may spell a word

// u.fq gives u_1.fq, and u.fq.gz gives u.fq_1.gz.
std::string mate_path(std::string path, const char* suffix) {
  const std::size_t last = path.find_last_of("./");
  return path.insert(last != std::string::npos && path[last] == '.' ? last : path.size(), suffix);
}

// In the file's name, the mate's number replaces each %. Without one, u.fq.gz gives u.fq.1.gz.
std::string bowtie2_mate_path(std::string path, char number) {
  const std::size_t name = path.rfind('/') + 1;
  if (path.find('%', name) == std::string::npos)
    return mate_path(path, std::array{'.', number, '\0'}.data());
  std::replace(path.begin() + static_cast<std::ptrdiff_t>(name), path.end(), '%', number);
  return path;
}

void place_bowtie2_side_files(const Bowtie2Output& output,
                              std::array<std::string, kStreams>& paths) {
  for (std::size_t side = 0; side < output.side_files.size(); ++side) {
    std::string path = output.side_files[side].path;
    if (path.empty()) continue;
    const std::size_t stream = stream_of(static_cast<Bowtie2Output::Side>(side));
    const bool per_mate = side >= Bowtie2Output::kConcordant;
    if (std::error_code absent; fs::is_directory(path, absent)) {
      path = fs::path(path) /
             (std::string(Bowtie2Output::kOptions[side] + 2) + (per_mate ? "-mate" : "-seqs"));
    }
    const bool split = per_mate && !is_written_directly(path);
    paths[stream] = split ? bowtie2_mate_path(path, '1') : path;
    if (split) paths[stream + 1] = bowtie2_mate_path(path, '2');
  }
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.find_first_not_of("\r\n", end), text.size()));
  return line;
}

// As -r and --12 take them: a sequence, perhaps with a count; or a name, bases and qualities.
bool is_line_of_reads(std::string_view line, std::size_t own_columns) {
  const std::size_t columns = std::ranges::count(line, '\t') + 1;
  const std::string_view first = take_until(line, '\t');
  const std::string_view second = take_until(line, '\t');
  if (columns == own_columns) return false;
  if (columns <= 2) return first.size() >= kLeastBases && is_bases(first);
  return (columns == 3 || columns == 5) && is_bases(second) &&
         take_until(line, '\t').size() == second.size();
}

}  // namespace

bool is_written_directly(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored) &&
         replaced_file(path).empty();
}

bool holds_reads(const std::string& path, std::size_t own_columns) {
  std::error_code absent;
  if (!fs::is_regular_file(replaced_file(path), absent)) return false;
  std::string start(kSniffedBytes, '\0');
  try {
    start.resize(open_byte_source(path == "-" ? "./-" : path, 1)->read(start));
  } catch (const InputError&) {
    // Cut or corrupt. What was decoded before the fault is still in `start`.
  }
  std::string_view text = without_byte_order_mark(start);
  text.remove_prefix(std::min(text.find_first_not_of(" \r\n"), text.size()));
  const std::string_view first = take_line(text);
  const std::string_view next = take_line(text);
  if (!first.starts_with('>') && !first.starts_with('@'))
    return is_line_of_reads(first, own_columns);
  // A header line, then one with no tab. Alignments have tabs on every line, unless --suppress
  // left one column; only a name could then start with > or @.
  return (next.empty() ? first : next).find('\t') == std::string_view::npos;
}

std::array<std::string, kStreams> stream_paths(const InputOptions& input,
                                               const OutputOptions& output) {
  const bool pairs = input.may_hold_pairs() && input.format != ReadFormat::kTabbed;
  std::array<std::string, kStreams> paths;
  const auto place = [&](std::size_t stream, const std::string& path) {
    // There is no /dev/null_1: a device or a pipe takes both mates.
    const bool split = pairs && !path.empty() && !is_written_directly(path);
    paths[stream] = split ? mate_path(path, "_1") : path;
    if (split) paths[stream + 1] = mate_path(path, "_2");
  };
  paths[kRecordStream] = output.path;
  place(kAlignedStream, output.aligned_path);
  place(kUnalignedStream, output.unaligned_path);
  place(kOverLimitStream, output.over_limit_path);
  if (output.bowtie2) place_bowtie2_side_files(*output.bowtie2, paths);
  return paths;
}

std::vector<std::string> side_file_paths(const InputOptions& input, const OutputOptions& output) {
  const auto paths = stream_paths(input, output);
  std::vector<std::string> side_files(paths.begin() + kAlignedStream, paths.end());
  std::erase(side_files, "");
  return side_files;
}

}  // namespace gpualign::records
