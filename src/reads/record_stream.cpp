#include "reads/record_stream.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/byte_source.hpp"
#include "reads/bam_text.hpp"
#include "reads/faults.hpp"
#include "reads/generated_text.hpp"
#include "reads/wrong_format.hpp"

namespace gpualign::reads {
namespace {

// Counts are planned from the records seen so far. This stops a batch whose records turn longer.
constexpr std::size_t kMaxBatchTextBytes = kBatchTextBytes + kBatchTextBytes / 16;

std::string why_unreadable(const std::string& path, int code) {
  std::error_code no_link;
  const std::filesystem::path target = std::filesystem::read_symlink(path, no_link);
  if (code == ENOENT && !no_link)
    return "it is a link to " + target.native() + ", which is missing";
  if (code == ENOENT && path.find_first_of("*?") != std::string::npos) {
    return errno_text(code) +
           "; patterns are not expanded in a list, so join the names with commas";
  }
  return errno_text(code) + (is_bases(path) ? "; to give sequences themselves, add -c" : "");
}

// The size of a regular file; nothing for a pipe. Opens nothing, as that would disturb a pipe.
std::optional<std::uint64_t> check_readable(const std::string& path) {
  if (path == "-") return std::nullopt;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw InputError(path + ": cannot read this file: " + why_unreadable(path, errno));
  }
  if (S_ISDIR(status.st_mode)) throw InputError(path + ": this is a folder, not a file of reads");
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

// Leaves a little to spare, so that the buffer also fits its later batches.
void reserve_closely(ByteBuffer& text, std::size_t size) {
  if (size > text.capacity()) text.reserve(size + size / 16);
}

}  // namespace

RecordStream::RecordStream(const InputOptions& options, unsigned side, unsigned threads,
                           std::stop_token stop)
    : options_(options),
      paths_(side == 0 ? options.reads : options.mates),
      side_(side),
      threads_(threads),
      stop_(std::move(stop)),
      cutter_(options, side) {
  if (options.format == ReadFormat::kCommandLine) {
    labels_.emplace_back(options.mates.empty() ? "-c" : side == 0 ? "-c -1" : "-c -2");
    return;
  }
  std::uint64_t total = 0;
  bool all_regular = true;
  for (const std::string& path : paths_) {
    labels_.push_back(input_label(path));
    const std::optional<std::uint64_t> size = check_readable(path);
    total += size.value_or(0);
    all_regular = all_regular && size;
  }
  if (all_regular) stored_bytes_ = total;
}

void RecordStream::open() {
  if (input_ && input_->ended()) close_file();
  if (!input_ && origin_.list_index < labels_.size()) open_next_file();
}

void RecordStream::cut(BatchContent& batch, std::size_t count) {
  ByteBuffer& text = batch.buffers[side_];
  std::vector<Fields>& records = batch.fields[side_];
  records.clear();
  pending_fault_ = nullptr;
  for (open(); input_; open()) {
    batch.origins[side_] = origin_;
    try {
      cut_from_file(text, records, count);
    } catch (const RecordFault& fault) {
      pending_fault_ = std::make_exception_ptr(locate(fault, label(origin_.list_index),
                                                      origin_.records_before + records.size() + 1,
                                                      cutter_.faulty_name()));
    } catch (const InputError&) {
      pending_fault_ = std::current_exception();
    }
    if (!records.empty()) return;
    throw_pending_fault();
  }
}

void RecordStream::keep(BatchContent& batch, std::size_t count) {
  ByteBuffer& text = batch.buffers[side_];
  std::vector<Fields>& records = batch.fields[side_];
  records.resize(count);
  const Span last = records.back().record;
  const std::size_t used = (last.start & Span::kOffsetMask) + last.size;
  input_->put_back(text.view().substr(used));
  text.resize(used);
  origin_.records_before += count;
  bytes_per_record_ = static_cast<double>(used) / static_cast<double>(count);
  stored_bytes_read_ = closed_bytes_ + input_->stored_bytes_read();
}

void RecordStream::throw_pending_fault() const {
  if (pending_fault_) std::rethrow_exception(pending_fault_);
}

void RecordStream::open_next_file() {
  const std::string& file = label(origin_.list_index);
  if (options_.format == ReadFormat::kCommandLine) {
    input_.emplace(command_line_text(paths_, options_), false);
  } else if (options_.bowtie2 && options_.bowtie2->bam) {
    input_.emplace(bam_text(paths_[origin_.list_index], options_), true);
  } else {
    auto source = open_byte_source(paths_[origin_.list_index], threads_, stop_);
    if (options_.format == ReadFormat::kWindows) {
      input_.emplace(window_text(std::move(source), file, options_), false);
    } else {
      input_.emplace(std::move(source), is_fastq(options_.format));
      refuse_wrong_format(file, input_->waiting(), options_.format);
    }
  }
  const std::string_view start = input_->waiting();
  const auto lines = std::count(start.begin(), start.end(), input_->terminator());
  bytes_per_record_ = static_cast<double>((start.size() + 1) * cutter_.lines_per_record()) /
                      static_cast<double>(lines + 1);
}

void RecordStream::cut_from_file(ByteBuffer& text, std::vector<Fields>& records,
                                 std::size_t count) {
  // One program may feed both mates' pipes. Reading far ahead in one would stall it on the other.
  const bool in_step = !options_.mates.empty() && !stored_bytes_;
  text.clear();
  cutter_.restart(input_->terminator());
  do {
    // Asking for slightly too much costs a small copy; too little costs another read. The
    // unfinished record's bytes are added so that a long one is not walked again and again.
    const double expected = 1.01 * bytes_per_record_ * static_cast<double>(count - records.size());
    const std::size_t unfinished = text.size() - cutter_.consumed();
    const std::size_t room = kMaxBatchTextBytes - cutter_.consumed();
    const std::size_t wanted =
        input_->plausible(std::min(static_cast<std::size_t>(expected), room) + unfinished + 1);
    if (!in_step || text.size() + InputText::kPieceBytes > text.capacity()) {
      reserve_closely(text, text.size() + wanted);
      const auto likely = static_cast<double>(text.capacity()) / bytes_per_record_;
      records.reserve(std::min(count, static_cast<std::size_t>(likely) + 1));
    }
    input_->append_to(text, in_step ? std::min(wanted, InputText::kPieceBytes) : wanted);
    cutter_.cut(text.view(), input_->ended(), count, records);
    if (records.size() < count) input_->throw_if_broken();
  } while (records.size() < count && !input_->ended() && cutter_.consumed() < kMaxBatchTextBytes);
}

void RecordStream::close_file() {
  if (origin_.records_before == 0) empty_files_.push_back(label(origin_.list_index));
  std::ranges::copy(input_->warnings(), std::back_inserter(alerts_));
  closed_bytes_ += input_->stored_bytes_read();
  stored_bytes_read_ = closed_bytes_;
  input_.reset();
  origin_ = {.list_index = origin_.list_index + 1, .records_before = 0};
}

}  // namespace gpualign::reads
