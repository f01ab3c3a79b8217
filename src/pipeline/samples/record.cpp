#include "pipeline/samples/record.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign {

namespace fs = std::filesystem;

std::vector<FileStamp> stamp_files(const std::vector<std::string>& paths) {
  const auto text = [](const timespec& time) {
    return std::to_string(time.tv_sec) + '.' +
           std::to_string(time.tv_nsec + 1'000'000'000).substr(1);
  };
  std::vector<FileStamp> stamps;
  for (const std::string& path : paths) {
    std::error_code error;
    const std::string resolved = fs::canonical(path, error);
    if (error == std::errc::not_enough_memory) throw std::bad_alloc();
    struct stat status {};
    if (error || stat(resolved.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      stamps.push_back({path, "", ""});
    } else {
      stamps.push_back({resolved, std::to_string(status.st_size) + ' ' + text(status.st_mtim),
                        text(status.st_ctim), static_cast<std::uint64_t>(status.st_size)});
    }
  }
  return stamps;
}

namespace samples {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '\\' || letter == '\n') result += '\\';
    result += letter == '\n' ? 'n' : letter;
  }
  return result;
}

// Options may stand in any order, but for those of one name.
std::vector<std::string_view> lines_in_order(std::string_view text) {
  std::vector<std::string_view> lines;
  for (bool last = false; !last;) {
    last = text.find('\n') == std::string_view::npos;
    lines.push_back(take_until(text, '\n'));
  }
  std::ranges::stable_sort(lines, {}, [](std::string_view line) {
    return line.starts_with("option ") ? first_word(line.substr(line.find(' ') + 1)) : "";
  });
  return lines;
}

class Description {
 public:
  explicit Description(RecordFormat format)
      : format_(format),
        text_(format == RecordFormat::k1 ? "gpualign-sample-record 1\nprogram 1.0.0\n"
                                         : "gpualign-sample-record 2\nprogram " GPUALIGN_VERSION
                                           "\n") {}

  template <typename Value>
  void option(const std::string& name, const Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      text_ += "option " + name + ' ' + escaped(value) + '\n';
    } else if constexpr (std::is_enum_v<Value>) {
      option(name, static_cast<int>(value));
    } else {
      option(name, std::to_string(value));
    }
  }

  // Lists the regular files. False if there are others.
  bool files(const std::string& role, const std::vector<FileStamp>& stamps) {
    bool all = true;
    for (const FileStamp& stamp : stamps) {
      all &= !stamp.size_and_time.empty();
      if (stamp.size_and_time.empty()) continue;
      text_ += role + ' ' + stamp.size_and_time + ' ' +
               (format_ == RecordFormat::k1 ? "" : stamp.change_time + ' ') + escaped(stamp.path) +
               '\n';
    }
    return all;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  RecordFormat format_;
  std::string text_;
};

// The two functions below take their structure apart by position, so that a new field stops the
// build here until it is recorded or knowingly left out. Record a new one only where it differs
// from its default, or no record of format 1 will match.

void describe(Description& out, const InputOptions& input) {
  const auto& [format, reads, mates, quality_scale, integer_qualities, window_length, window_step,
               trim5, trim3, skip, up_to, trim, trim_auto, needs_records, bowtie2] = input;
  out.option("read-format", format);
  out.option("quality-scale", quality_scale);
  out.option("integer-quals", integer_qualities);
  out.option("window-length", window_length);
  out.option("window-step", window_step);
  out.option("trim5", trim5);
  out.option("trim3", trim3);
  out.option("skip", skip);
  out.option("upto", up_to);
  if (!bowtie2) return;
  const auto& [later_sources, trim_to, trims_to_3_end, bam, bam_tags] = *bowtie2;
  out.option(trims_to_3_end ? "trim5-to" : "trim3-to", trim_to);
}

void describe(Description& out, const OutputOptions& output) {
  const auto& [path, format, compression_level, aligned_path, unaligned_path, over_limit_path,
               reference_ids, full_reference_names, native_columns, sam_header, sam_sequence_lines,
               sam_full_read_names, sam_unaligned, standard_sam, read_group, command_line,
               bowtie2] = output;
  out.option("output-format", format);
  out.option("compression-level", compression_level);
  out.option("al", fs::path(aligned_path).filename().native());
  out.option("un", fs::path(unaligned_path).filename().native());
  out.option("max", fs::path(over_limit_path).filename().native());
  out.option("refidx", reference_ids);
  out.option("fullref", full_reference_names);
  out.option("sam-header", sam_header);
  out.option("sam-sequence-lines", sam_sequence_lines);
  out.option("sam-full-read-names", sam_full_read_names);
  out.option("sam-unaligned", sam_unaligned);
  out.option("standard-sam", standard_sam);
  for (const std::string& field : read_group) out.option("sam-RG", field);
  if (!bowtie2) return;
  for (const auto& [side_path, gzip] : bowtie2->side_files) {
    out.option("side-file", fs::path(side_path).filename().native() + (gzip ? " gzip" : " plain"));
  }
}

}  // namespace

std::optional<std::string> describe_task(const RunOptions& options, const SampleWork& work,
                                         RecordFormat format) {
  Description description(format);
  describe(description, options.input);
  for (const auto& [name, value] : work.settings) description.option(name, value);
  describe(description, options.output);
  for (const auto& [name, value] : stage_settings(options)) description.option(name, value);
  description.files("index",
                    work.index);  // an index may lack the files that the search does not need
  if (description.files("input", work.stage_inputs) &&
      description.files("reads", stamp_files(options.input.reads)) &&
      description.files("reads2", stamp_files(options.input.mates))) {
    return description.text();
  }
  return std::nullopt;
}

std::string describe_outputs(const std::vector<std::string>& paths) {
  std::string text;
  for (const std::string& path : paths) {
    const std::string stamp = stamp_files({path}).front().size_and_time;
    text += "output " + (stamp.empty() ? "- -" : stamp) + ' ' +
            escaped(fs::path(path).filename().native()) + '\n';
  }
  return text + "end\n";
}

bool record_holds(const std::string& path, const std::string& text) {
  std::ifstream file(path, std::ios::binary);
  std::string stored(text.size() + 1, '\0');
  file.read(stored.data(), static_cast<std::streamsize>(stored.size()));
  stored.resize(file.gcount());
  return lines_in_order(stored) == lines_in_order(text);
}

bool record_is_empty(const std::string& path) {
  std::error_code ignored;
  return fs::file_size(path, ignored) == 0;
}

RecordLock::RecordLock(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
  // Some cluster file systems have no locks. Jobs with different samples need none.
  while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

RecordLock::~RecordLock() {
  close(descriptor_);
}

void RecordLock::store(const std::string& text) const {
  if (ftruncate(descriptor_, 0) != 0) fail();
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written =
        pwrite(descriptor_, text.data() + done, text.size() - done, static_cast<off_t>(done));
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) done += written;
  }
}

void RecordLock::fail() const {
  const int code = errno;
  throw OutputError(path_ + ": cannot write: " + errno_text(code));
}

}  // namespace samples
}  // namespace gpualign
