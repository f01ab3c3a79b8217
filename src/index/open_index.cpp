// Parses and checks the small tables of an index. No count is trusted before the file's size
// has shown that it can be true.
#include <fmt/format.h>
#include <algorithm>
#include <cstring>
#include <limits>

#include "base/error.hpp"
#include "index/file_parts.hpp"
#include "index/index_files.hpp"

namespace gpualign {
namespace {

using std::uint64_t;

constexpr unsigned kMaxFtabChars = 16;
constexpr unsigned kMaxSampleShift = 31;
constexpr uint64_t kMaxU32 = std::numeric_limits<std::uint32_t>::max();

class FieldReader {
 public:
  FieldReader(const IndexFile& file, IndexLayout layout)
      : file_(file), word_bytes_(layout.word_bytes()) {
    if (file.size() == 0)
      file.refuse("is empty; its build is still running, or was stopped and must be repeated");
    const std::int32_t mark = int32();
    if (mark == 0x01000000) file.refuse("is big-endian, which is not supported");
    if (mark != kEndianMark) file.refuse("is not a Bowtie index");
  }

  [[nodiscard]] uint64_t offset() const { return offset_; }

  // Passes over `count` items and gives their start.
  uint64_t skip(uint64_t count, uint64_t item_bytes) {
    if (count > (file_.size() - offset_) / item_bytes) {
      file_.refuse("is cut short; is it still being written?");
    }
    offset_ += count * item_bytes;
    return offset_ - count * item_bytes;
  }

  std::string bytes(uint64_t count, uint64_t item_bytes) {
    const uint64_t start = skip(count, item_bytes);
    std::string content(count * item_bytes, '\0');
    file_.read(start, content.data(), content.size());
    return content;
  }

  std::int32_t int32() {
    std::int32_t value = 0;
    file_.read(skip(1, sizeof value), &value, sizeof value);
    return value;
  }

  [[nodiscard]] uint64_t word_at(const char* bytes) const {
    uint64_t value = 0;
    std::memcpy(&value, bytes, word_bytes_);
    return value;
  }

  std::vector<uint64_t> words(uint64_t records, unsigned words_each = 1) {
    const std::string content = bytes(records, words_each * word_bytes_);
    std::vector<uint64_t> values(records * words_each);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = word_at(&content[i * word_bytes_]);
    return values;
  }

  uint64_t word() { return words(1)[0]; }

 private:
  const IndexFile& file_;
  unsigned word_bytes_;
  uint64_t offset_ = 0;
};

struct ParsedHalf {
  IndexHalf half;
  std::vector<uint64_t> lengths;
  std::vector<uint64_t> fragment_words;
  std::string names;
};

void read_header(FieldReader& fields, IndexLayout layout, IndexHalf& half) {
  const IndexFile& file = half.bwt_file;
  half.text_length = fields.word();
  const std::int32_t line_rate = fields.int32();
  const std::int32_t lines_per_side = fields.int32();
  half.sample_shift = static_cast<unsigned>(fields.int32());
  half.ftab_chars = static_cast<unsigned>(fields.int32());
  const std::int64_t flags = -std::int64_t{fields.int32()};
  if (flags > 0 && (flags & kFlagColorspace) != 0) {
    file.refuse("is a colorspace index, which is not supported; index the reference again");
  }
  half.whole_mirror = flags > 0 && (flags & kFlagWholeMirror) != 0;
  if (line_rate != layout.line_rate() || (lines_per_side != 1 && !layout.bowtie2)) {
    file.refuse("has a block size that is not supported, or is not a " + layout.extension() +
                " file");
  }
  if (half.text_length == 0 || (!layout.large && half.text_length == kMaxU32) ||
      half.sample_shift > kMaxSampleShift || half.ftab_chars == 0 ||
      half.ftab_chars > kMaxFtabChars) {
    file.refuse("is damaged: its header holds impossible values");
  }
}

void check_size(const IndexFile& file, uint64_t expected, const IndexFile& authority) {
  if (file.size() == expected) return;
  file.refuse(fmt::format("has {} bytes, but {} calls for {}: it is cut or from another build",
                          file.size(), authority.path(), expected));
}

ParsedHalf parse_half(const IndexLocation& location, const std::string& stem) {
  const IndexLayout layout = location.layout;
  ParsedHalf parsed{
      {IndexFile(location.path(stem + "1")), IndexFile(location.path(stem + "2"))}, {}, {}, {}};
  IndexHalf& half = parsed.half;
  const IndexFile& file = half.bwt_file;
  FieldReader fields(file, layout);
  read_header(fields, layout, half);
  // These lists are read last, so that a damaged count costs no memory.
  FieldReader lists = fields;
  const uint64_t sequences = fields.word();
  fields.skip(sequences, layout.word_bytes());
  fields.skip(fields.word(), uint64_t{3} * layout.word_bytes());
  half.bwt_offset = fields.skip(layout.group_count(half.text_length), layout.group_bytes());
  half.dollar_row = fields.word();
  std::ranges::copy(fields.words(half.first_rows.size()), half.first_rows.begin());
  fields.skip((uint64_t{1} << 2 * half.ftab_chars) + 1 + 2 * half.ftab_chars, layout.word_bytes());

  if (half.dollar_row > half.text_length || half.first_rows.front() != 0 ||
      half.first_rows.back() != half.text_length || !std::ranges::is_sorted(half.first_rows)) {
    file.refuse("is damaged: its base counts do not add up");
  }
  constexpr std::string_view kNamesEnd("\n\0", 2);
  std::string ending(kNamesEnd);
  file.read(file.size() - ending.size(), ending.data(), ending.size());
  if (ending == kNamesEnd) parsed.names = fields.bytes(file.size() - fields.offset(), 1);
  if (!parsed.names.ends_with(kNamesEnd) ||
      static_cast<uint64_t>(std::ranges::count(parsed.names, '\n')) != sequences) {
    file.refuse("is cut short or damaged in its list of names");
  }
  parsed.lengths = lists.words(lists.word());
  parsed.fragment_words = lists.words(lists.word(), 3);
  check_size(half.sample_file, IndexHalf::kSampleOffset + half.sample_count() * layout.word_bytes(),
             file);
  const FieldReader sample_mark(half.sample_file, layout);
  return parsed;
}

std::vector<Reference> references_of(const ParsedHalf& parsed) {
  std::vector<Reference> references;
  references.reserve(parsed.lengths.size());
  std::size_t start = 0;
  for (const uint64_t length : parsed.lengths) {
    if (length > kMaxU32) parsed.half.bwt_file.refuse("has a sequence of 2^32 bases or more");
    const std::size_t end = parsed.names.find('\n', start);
    references.push_back({parsed.names.substr(start, end - start), length});
    start = end + 1;
  }
  return references;
}

std::vector<Fragment> fragments_of(const ParsedHalf& parsed) {
  const std::vector<uint64_t>& words = parsed.fragment_words;
  const auto refuse = [&] {
    parsed.half.bwt_file.refuse("is damaged: its fragments do not fit its sequences");
  };
  if (words.empty() || words[0] != 0 || words.size() / 3 >= kMaxU32) refuse();
  std::vector<Fragment> fragments;
  fragments.reserve(words.size() / 3);
  std::pair<uint64_t, uint64_t> previous_end;  // reference, position
  for (std::size_t i = 0; i < words.size(); i += 3) {
    const uint64_t start = words[i];
    const uint64_t end = i + 3 < words.size() ? words[i + 3] : parsed.half.text_length;
    const uint64_t reference = words[i + 1];
    const uint64_t position = words[i + 2];
    if (end <= start || reference >= parsed.lengths.size() ||
        std::pair(reference, position) < previous_end || position > parsed.lengths[reference] ||
        end - start > parsed.lengths[reference] - position) {
      refuse();
    }
    previous_end = {reference, position + end - start};
    fragments.push_back(
        {start, static_cast<std::uint32_t>(reference), static_cast<std::uint32_t>(position)});
  }
  return fragments;
}

void check_same_build(const ParsedHalf& forward, const ParsedHalf& mirror) {
  // A whole-text mirror lists its fragments backwards; the search uses only the forward list.
  if (mirror.half.first_rows != forward.half.first_rows || mirror.lengths != forward.lengths ||
      mirror.names != forward.names || mirror.half.ftab_chars != forward.half.ftab_chars ||
      (!mirror.half.whole_mirror && mirror.fragment_words != forward.fragment_words)) {
    mirror.half.bwt_file.refuse("is from another build than " + forward.half.bwt_file.path());
  }
}

void check_stretches(const IndexFile& file, const IndexFiles& index) {
  std::vector<uint64_t> runs;
  for (const Stretch& stretch : read_stretches(file, index.layout)) {
    if (stretch.bases > 0) runs.push_back(stretch.bases);
  }
  bool agree = runs.size() == index.fragments.size();
  for (std::size_t i = 0; agree && i < runs.size(); ++i) {
    agree = runs[i] == index.fragment_end(i) - index.fragments[i].text_start;
  }
  if (!agree) file.refuse("is damaged or from another build than " + index.forward.bwt_file.path());
}

}  // namespace

std::vector<Stretch> read_stretches(const IndexFile& file, IndexLayout layout) {
  FieldReader fields(file, layout);
  const unsigned word_bytes = layout.word_bytes();
  const unsigned record_bytes = 2 * word_bytes + 1;
  const uint64_t count = fields.word();
  FieldReader past_records = fields;
  past_records.skip(count, record_bytes);
  if (past_records.offset() != file.size()) {
    file.refuse("is damaged: it goes on after its last record");
  }
  const std::string records = fields.bytes(count, record_bytes);
  std::vector<Stretch> stretches;
  stretches.reserve(records.size() / record_bytes);
  for (std::size_t at = 0; at < records.size(); at += record_bytes) {
    stretches.push_back({fields.word_at(&records[at]), fields.word_at(&records[at + word_bytes]),
                         records[at + record_bytes - 1] != 0});
  }
  return stretches;
}

IndexFiles open_index(const IndexLocation& location, IndexNeeds needs) {
  ParsedHalf forward = parse_half(location, "");
  std::vector<Reference> references = references_of(forward);
  std::vector<Fragment> fragments = fragments_of(forward);
  std::optional<IndexHalf> mirror;
  if (needs.mirror) {
    ParsedHalf parsed = parse_half(location, "rev.");
    check_same_build(forward, parsed);
    mirror = std::move(parsed.half);
  }
  IndexFiles index{location.layout,         std::move(references), std::move(fragments),
                   std::move(forward.half), std::move(mirror),     std::nullopt};
  if (needs.text) {
    if (const std::string cause = why_unreachable(location.path("3")); !cause.empty()) {
      throw InputError("index file " + location.path("3") + " " + cause +
                       "; an index built with --noref lacks it, and --justref adds it");
    }
    check_stretches(IndexFile(location.path("3")), index);
    check_size(index.text.emplace(location.path("4")), (index.text_length() + 3) / 4,
               index.forward.bwt_file);
  }
  // A builder replaces this file before any other.
  index.forward.bwt_file.check_not_replaced();
  return index;
}

}  // namespace gpualign
