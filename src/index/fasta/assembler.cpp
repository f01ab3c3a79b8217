#include "index/fasta/assembler.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::fasta {
namespace {

constexpr std::uint64_t kLongestSequence = 0xffffffff;
constexpr std::size_t kLongestHeader = std::size_t{4} << 20;

std::string quoted(std::string_view name) {
  return "'" + excerpt(first_word(name)) + "'";
}

const char* remedy_for(char byte, bool in_record) {
  if (byte == ';' || byte == '#') return "remove comment lines";
  if (!in_record) {
    if (byte == '@') return "it looks like FASTQ; convert it to FASTA";
    return "each sequence needs a line such as '>name' before it";
  }
  if (std::string_view("EFILPQefilpq").find(byte) != std::string_view::npos) {
    return "proteins cannot be indexed; if this is DNA, replace it with N";
  }
  return "replace it with N if it stands for a base, or else delete it";
}

}  // namespace

Assembler::Assembler(bool gaps_to_a, bool keeps_baseless, std::uint64_t expected_bases)
    : gaps_to_a_(gaps_to_a), keeps_baseless_(keeps_baseless) {
  reference_.text.reserve(expected_bases);
}

void Assembler::begin_file(std::string name) {
  file_ = std::move(name);
  line_ = 1;
}

void Assembler::add(const ScannedSlice& slice) {
  std::uint64_t bases_taken = 0;
  for (const Token& token : slice.tokens) {
    if (!in_record_ && token.kind != Token::Kind::kHeader) refuse(token);
    switch (token.kind) {
      case Token::Kind::kHeader:
        end_record(false);
        record_.line = line_ + token.line;
        in_record_ = true;
        break;
      case Token::Kind::kName: record_.name.append(token.start, token.size); break;
      case Token::Kind::kBases:
        add_bases(token.size);
        reference_.text.append(slice.bases, bases_taken, token.size);
        bases_taken += token.size;
        break;
      case Token::Kind::kGaps: add_gaps(token.size); break;
      case Token::Kind::kStrayByte: refuse(token);
    }
    check_limits();
  }
  line_ += slice.line_ends;
}

// Checked as the record grows, since it may never end.
void Assembler::check_limits() const {
  if (record_.name.size() > kLongestHeader) {
    throw InputError(
        fmt::format("{}: the header is longer than {} bytes, the limit; the sequence must start on "
                    "a line of its own",
                    place(record_.line), kLongestHeader));
  }
  if (record_.length + record_.open_gaps > kLongestSequence) {
    throw InputError(
        fmt::format("{}: sequence {} is longer than {}, the limit of a Bowtie index; split it",
                    place(record_.line), quoted(record_.name), kLongestSequence));
  }
}

// Call before the bases join the text.
void Assembler::add_bases(std::uint64_t count) {
  const bool first = record_.length == 0;
  if (first || record_.open_gaps > 0) {
    record_.length += record_.open_gaps;
    reference_.fragments.push_back(
        {reference_.text.size(), reference_.sequences.size(), record_.length});
    reference_.stretches.push_back({std::exchange(record_.open_gaps, 0), 0, first});
  }
  reference_.stretches.back().bases += count;
  record_.length += count;
}

void Assembler::add_gaps(std::uint64_t count) {
  // Even under --ntoa, bowtie-build keeps the gaps that come before a sequence's first base.
  if (!gaps_to_a_ || record_.length == 0) {
    record_.open_gaps += count;
    return;
  }
  add_bases(count);
  for (std::uint64_t done = 0; done < count; done += kWordBases) {
    reference_.text.append_word(0, std::min<std::uint64_t>(count - done, kWordBases));
  }
}

void Assembler::end_record(bool ends_file) {
  if (!std::exchange(in_record_, false)) return;
  if (record_.name.find('\0') != std::string::npos) {
    throw InputError(place(record_.line) + ": the header holds a NUL byte; remove it");
  }
  const bool is_kept_baseless =
      keeps_baseless_ && record_.length == 0 && (record_.open_gaps > 0 || ends_file);
  if (record_.open_gaps > 0 || is_kept_baseless) {
    reference_.stretches.push_back({record_.open_gaps, 0, is_kept_baseless});
  }
  if (record_.length > 0 || is_kept_baseless) {
    if (record_.name.empty()) record_.name = std::to_string(reference_.sequences.size());
    if (is_whitespace(record_.name.front())) note(nameless_records_);
    reference_.sequences.push_back({std::move(record_.name), record_.length + record_.open_gaps});
  } else {
    note(record_.open_gaps > 0 ? gap_records_ : empty_records_);
  }
  record_ = {};
}

void Assembler::end_file(char last_byte) {
  if (!in_record_) reference_.warnings.push_back(file_ + " is empty");
  if (is_gap(last_byte) && record_.open_gaps == 1 && record_.length > 0) {
    record_.open_gaps = 0;
    reference_.warnings.push_back(file_ + " ends in one ambiguous base and no line end; as in " +
                                  "bowtie-build, the length of " + quoted(record_.name) +
                                  " leaves it out");
  }
  end_record(true);
}

Reference Assembler::finish() {
  if (reference_.fragments.empty()) {
    throw InputError(file_ + ": the reference holds no A, C, G or T, so there is nothing to index");
  }
  warn(empty_records_, "records dropped for having no sequence");
  warn(gap_records_, "records dropped for having only ambiguous bases");
  warn(nameless_records_,
       "sequences with a blank after '>', which leaves them no name in alignments (remove the "
       "blank, or align with --fullref)");
  warn_of_shared_names();
  reference_.text.seal();
  return std::move(reference_);
}

void Assembler::note(Cases& cases) const {
  if (cases.count++ > 0) return;
  const std::string name =
      first_word(record_.name).empty() ? "'" + excerpt(record_.name) + "'" : quoted(record_.name);
  cases.first = name + " (" + place(record_.line) + ")";
}

void Assembler::warn(const Cases& cases, const char* what) {
  if (cases.count == 0) return;
  reference_.warnings.push_back(
      fmt::format("{}: {}; the first is {}", what, cases.count, cases.first));
}

void Assembler::warn_of_shared_names() {
  std::unordered_set<std::string_view> seen(reference_.sequences.size());
  Cases repeats;
  for (const Sequence& sequence : reference_.sequences) {
    const std::string_view name = first_word(sequence.name);
    if (!name.empty() && !seen.insert(name).second && repeats.count++ == 0) {
      repeats.first = quoted(sequence.name);
    }
  }
  warn(repeats, "sequences with the name of an earlier one");
}

std::string Assembler::place(std::uint64_t line) const {
  return fmt::format("{}, line {}", file_, line);
}

void Assembler::refuse(const Token& token) const {
  const char byte = *token.start;
  std::string message = place(line_ + token.line) + ": ";
  if (in_record_) {
    message += "sequence " + quoted(record_.name) + " holds " + describe_byte(byte) +
               ", which is no base, IUPAC code or '-'";
  } else {
    message += "not FASTA: it starts with " + describe_byte(byte) + " instead of '>'";
  }
  message += "; ";
  message += remedy_for(byte, in_record_);
  throw InputError(message);
}

}  // namespace gpualign::fasta
