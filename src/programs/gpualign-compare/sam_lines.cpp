#include "programs/gpualign-compare/sam_lines.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <htslib/hts_endian.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::compare {
namespace {

constexpr int kMandatoryFields = 11;
constexpr std::size_t kMostRecordBytes = 16 << 20;
constexpr int kEndOfFile = -1;  // as htslib reports it; lower values are faults

bool is_header_line(std::string_view line) {
  constexpr std::array<std::string_view, 5> kStarts = {"@HD\t", "@SQ\t", "@RG\t", "@PG\t", "@CO\t"};
  return std::find(kStarts.begin(), kStarts.end(), line.substr(0, 4)) != kStarts.end();
}

bool has_mandatory_fields(std::string_view line) {
  std::size_t field_start = 0;
  for (int field = 1; field < kMandatoryFields; ++field) {
    field_start = line.find('\t', field_start) + 1;
    if (field_start == 0) return false;
  }
  return true;
}

}  // namespace

SamLines::SamLines(const std::string& path) : label_(input_label(path)) {
  open(path);
  if (bgzf_compression(file_.get()) == bgzf && bgzf_check_EOF(file_.get()) == 0) {
    refuse("the file is cut short: its end marker is missing");
  }
  const int first_byte = bgzf_peek(file_.get());
  if (first_byte < 0) first_byte == kEndOfFile ? refuse("the file is empty") : refuse_damage();
  inflated().starts_with("BAM\1") ? read_bam_header() : read_text_header();
}

std::optional<std::string_view> SamLines::next() {
  if (!std::exchange(line_waiting_, false) && !read_line()) return std::nullopt;
  ++records_;
  if (!has_mandatory_fields(line_.view())) {
    refuse(fmt::format("record {} has fewer than SAM's 11 fields{}", records_,
                       records_ == 1 ? "; give SAM (the aligner's -S), gzipped SAM or BAM" : ""));
  }
  return line_.view();
}

// By descriptor, since htslib would take some file names for URLs. Its BGZF reader also takes
// gzip and plain text.
void SamLines::open(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY);
  if (descriptor >= 0) {
    struct stat status {};
    regular_file_ = path != "-" && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    file_.reset(bgzf_dopen(descriptor, "r"));
  }
  if (!file_) refuse("cannot read this file: " + errno_text(errno));
}

void SamLines::read_bam_header() {
  bam_header_.reset(bam_hdr_read(file_.get()));
  if (!bam_header_) refuse("the BAM header is corrupt");
  bam_record_.reset(bam_init1());
  if (!bam_record_) throw std::bad_alloc();
  const char* const text = sam_hdr_str(bam_header_.get());
  for (std::string_view rest = text == nullptr ? "" : text; !rest.empty();) {
    add_header_line(take_until(rest, '\n'));
  }
}

void SamLines::read_text_header() {
  while ((line_waiting_ = read_line()) && is_header_line(line_.view())) {
    add_header_line(line_.view());
  }
}

void SamLines::add_header_line(std::string_view line) {
  if (!line.starts_with("@PG\t")) header_.emplace_back(line);
}

// What is left of the current block; empty at the end of the file.
std::string_view SamLines::inflated() {
  const int first_byte = bgzf_peek(file_.get());
  if (first_byte < kEndOfFile || file_->errcode != 0) refuse_damage();
  if (first_byte == kEndOfFile) return {};
  const auto* block = static_cast<const char*>(file_->uncompressed_block);
  return {block + file_->block_offset, block + file_->block_length};
}

void SamLines::check_size(std::size_t bytes) const {
  if (bytes <= kMostRecordBytes) return;
  refuse(fmt::format("record {} is longer than the limit of 16 MiB", records_ + 1));
}

// bgzf_getline would hold a line of any length.
bool SamLines::read_text_line() {
  line_.l = 0;
  for (std::string_view text; !line_.view().ends_with('\n') && !(text = inflated()).empty();) {
    const std::size_t count = std::min(text.find('\n'), text.size() - 1) + 1;
    check_size(line_.l + count);
    if (ks_expand(&line_, count) != 0) throw std::bad_alloc();
    if (bgzf_read(file_.get(), line_.s + line_.l, count) < 0) refuse_damage();
    line_.l += count;
  }
  if (line_.l == 0) return false;
  for (const char end : {'\n', '\r'}) line_.l -= line_.view().ends_with(end) ? 1 : 0;
  return true;
}

bool SamLines::read_line() {
  if (!bam_header_) return read_text_line();
  if (const std::string_view start = inflated(); start.size() >= sizeof(std::uint32_t)) {
    check_size(le_to_u32(reinterpret_cast<const std::uint8_t*>(start.data())));
  }
  const int status = bam_read1(file_.get(), bam_record_.get());
  if (status == kEndOfFile && file_->errcode == 0) return false;
  // sam_format1 trusts the reference numbers.
  const bam1_core_t& core = bam_record_->core;
  if (status < 0 || std::max(core.tid, core.mtid) >= sam_hdr_nref(bam_header_.get()) ||
      sam_format1(bam_header_.get(), bam_record_.get(), &line_) < 0) {
    refuse_damage();
  }
  return true;
}

void SamLines::refuse_damage() const {
  refuse("the file is cut short or corrupt after record " + std::to_string(records_));
}

void SamLines::refuse(const std::string& cause) const {
  throw InputError(label_ + ": " + cause);
}

}  // namespace gpualign::compare
