#include "reads/cutter.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "reads/faults.hpp"

namespace gpualign::reads {
namespace {

// From the start of `first` to the end of `last`.
std::string_view joined(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

void expect_start(std::string_view header, char marker) {
  if (header.front() == marker) return;
  throw RecordFault("it starts with '" + excerpt(header) + "', not with " + describe_byte(marker));
}

}  // namespace

Cutter::Cutter(const InputOptions& options, unsigned buffer)
    : format_(options.format),
      integer_qualities_(options.integer_qualities),
      max_read_length_(options.max_read_length()),
      bases_(options),
      qualities_(options.quality_scale, options.integer_qualities),
      buffer_bits_(buffer << Span::kOffsetBits) {}

void Cutter::restart(char terminator) {
  lines_.restart(terminator);
  consumed_ = 0;
}

unsigned Cutter::lines_per_record() const {
  if (is_fastq(format_)) return 4;
  return is_fasta(format_) ? 2 : 1;
}

void Cutter::cut(std::string_view text, bool ended, std::size_t limit,
                 std::vector<Fields>& records) {
  text_ = text;
  ended_ = ended;
  while (records.size() < limit) {
    if (lines_.has(lines_per_record(), text_)) {
      const std::size_t before = records.size();
      if (is_fastq(format_) && !integer_qualities_) cut_plain_fastq(limit, records);
      if (is_fasta(format_)) cut_plain_fasta(limit, records);
      if (records.size() > before) continue;
    }
    const std::optional<Fields> record = any_record();
    if (!record) return;
    records.push_back(*record);
    lines_.consume(lines_taken_);
    consumed_ = position_;
  }
}

void Cutter::cut_plain_fastq(std::size_t limit, std::vector<Fields>& records) {
  const char* const text = text_.data();
  const std::uint32_t* ends = lines_.ends();
  std::size_t start = consumed_;
  for (auto left = std::min(limit - records.size(), lines_.size() / 4); left > 0; --left) {
    const std::size_t name_end = ends[0], bases_end = ends[1], plus_end = ends[2], end = ends[3];
    if (text[start] != '@' || text[bases_end + 1] != '+' ||
        bases_end - name_end != end - plus_end || end - start >= kMaxRecordBytes) {
      break;
    }
    records.emplace_back() = {span(start + 1, name_end), span(name_end + 1, bases_end),
                              span(plus_end + 1, end), span(start, end + 1)};
    start = end + 1;
    ends += 4;
  }
  lines_.consume(ends - lines_.ends());
  consumed_ = start;
}

void Cutter::cut_plain_fasta(std::size_t limit, std::vector<Fields>& records) {
  const std::string_view text = text_;
  const std::uint32_t* ends = lines_.ends();
  std::size_t start = consumed_;
  for (auto left = std::min(limit - records.size(), lines_.size() / 2); left > 0; --left) {
    const std::size_t name_end = ends[0], end = ends[1];
    if (text[start] != '>' || text[name_end + 1] == '>' || end + 1 == text.size() ||
        text[end + 1] != '>' || end - start >= kMaxRecordBytes) {
      break;
    }
    records.emplace_back() = {span(start + 1, name_end), span(name_end + 1, end), Span{},
                              span(start, end + 1)};
    start = end + 1;
    ends += 2;
  }
  lines_.consume(ends - lines_.ends());
  consumed_ = start;
}

std::optional<Fields> Cutter::any_record() {
  lines_taken_ = 0;
  position_ = consumed_;
  name_ = {};
  const std::optional<std::string_view> first = take_filled_line();
  if (!first) return std::nullopt;

  std::optional<Fields> fields;
  if (is_fastq(format_)) {
    fields = any_fastq(*first);
  } else if (is_fasta(format_)) {
    fields = any_fasta(*first);
  } else {
    fields = Fields{.name = {}, .bases = span(*first), .qualities = {}, .record = {}};
  }
  if (fields) fields->record = span(first->data() - text_.data(), position_);
  return fields;
}

std::optional<Fields> Cutter::any_fastq(std::string_view header) {
  expect_start(header, '@');
  name_ = header.substr(1);
  const auto first = take_fastq_line("sequence");
  if (!first) return std::nullopt;
  std::string_view sequence = *first;
  for (;;) {
    const auto line = take_fastq_line("'+' line");
    if (!line) return std::nullopt;
    if (line->starts_with('+')) break;
    if (line->starts_with('@')) throw RecordFault("no '+' line follows the sequence");
    sequence = joined(sequence, *line);
  }
  const auto qualities = fastq_qualities(sequence);
  if (!qualities) return std::nullopt;
  return Fields{span(name_), span(sequence), span(*qualities), {}};
}

// A line of qualities may start with '@' or '+', so only their count tells where they end.
std::optional<std::string_view> Cutter::fastq_qualities(std::string_view sequence) {
  const auto first = take_fastq_line("qualities");
  if (!first) return std::nullopt;
  const std::size_t bases = bases_.count(sequence);
  std::size_t count = qualities_.count(*first);
  if (count >= bases) return first;  // the parser explains a surplus

  // If the lines do not add up, a short one most likely ran into the next record.
  std::optional<std::size_t> count_before_header;
  const auto mismatch = [&] {
    return RecordFault(describe_counts(bases, count_before_header.value_or(count)));
  };
  std::string_view last = *first;
  while (count < bases) {
    const auto line = take_line();
    if (!line && ended_) throw mismatch();
    if (!line) return std::nullopt;
    if (line->starts_with('@') && !count_before_header) count_before_header = count;
    count += qualities_.count(*line);
    last = *line;
  }
  if (count > bases) throw mismatch();
  if (count_before_header) {
    if (position_ == text_.size() && !ended_) return std::nullopt;
    const std::string_view after = text_.substr(position_, 1);
    if (!after.empty() && after != "@" && !is_line_end(after.front())) throw mismatch();
  }
  return joined(*first, last);
}

// As in Bowtie, blank lines after a sequence are part of its record in side files.
std::optional<Fields> Cutter::any_fasta(std::string_view header) {
  expect_start(header, '>');
  name_ = header.substr(1);
  const std::size_t bases_start = position_;
  while (position_ < text_.size() && text_[position_] != '>') {
    if (!take_line()) return std::nullopt;
  }
  if (position_ == text_.size() && !ended_) return std::nullopt;
  return Fields{span(name_), span(bases_start, position_), {}, {}};
}

// The next line of the record under way, without its line end.
std::optional<std::string_view> Cutter::take_line() {
  const bool whole = lines_.has(lines_taken_ + 1, text_);
  const std::size_t end = whole ? lines_.ends()[lines_taken_] : text_.size();
  if (end - consumed_ >= kMaxRecordBytes) {
    throw RecordFault(fmt::format(
        "it is longer than the limit of {} bytes for a record; reads may have up to {} bases",
        kMaxRecordBytes, max_read_length_));
  }
  if (!whole) return std::nullopt;
  const std::string_view line = text_.substr(position_, end - position_);
  ++lines_taken_;
  position_ = end + 1;
  return without_line_ends(line);
}

std::optional<std::string_view> Cutter::take_filled_line() {
  // With -r, Bowtie counts a line of blanks as a read.
  const std::string_view blanks = format_ == ReadFormat::kRaw ? "\r\n" : " \t\r\n";
  for (;;) {
    const auto line = take_line();
    if (!line || line->find_first_not_of(blanks) != std::string_view::npos) return line;
  }
}

std::optional<std::string_view> Cutter::take_fastq_line(const char* what) {
  const auto line = take_line();
  if (!line && ended_) throw RecordFault(std::string("the file ends before its ") + what);
  return line;
}

Span Cutter::span(std::size_t from, std::size_t to) const {
  return {buffer_bits_ | static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to - from)};
}

Span Cutter::span(std::string_view part) const {
  const std::size_t from = part.data() - text_.data();
  return span(from, from + part.size());
}

}  // namespace gpualign::reads
