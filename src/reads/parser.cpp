#include "reads/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "base/text.hpp"
#include "reads/encodings.hpp"
#include "reads/faults.hpp"

namespace gpualign::reads {
namespace {

constexpr std::size_t kMateSuffixBytes = 2;
constexpr std::size_t kQseqColumns = 11;

class BatchParser {
 public:
  BatchParser(const InputOptions& options, BatchContent& batch)
      : options_(options),
        batch_(batch),
        rewritten_(batch.buffers[BatchContent::kRewritten]),
        bases_(options),
        qualities_(options.quality_scale, options.integer_qualities),
        tabbed_(is_tabbed(options.format) || is(ReadFormat::kCommandLine) ||
                is(ReadFormat::kWindows) || is(ReadFormat::kQseq)),
        has_qualities_(!is_fasta(options.format) && !is(ReadFormat::kRaw) &&
                       !is(ReadFormat::kWindows)),
        trim5_(is(ReadFormat::kWindows) && !options.bowtie2 ? 0 : options.trim5),
        trim3_(is(ReadFormat::kWindows) && !options.bowtie2 ? 0 : options.trim3),
        max_length_(options.max_read_length()) {
    rewritten_.clear();
    if (!has_qualities_) {
      default_qualities_ = commit(std::fill_n(room(max_length_), max_length_, kDefaultQuality));
    }
  }

  void parse(const std::array<std::string, 2>& files) {
    auto& [firsts, seconds] = batch_.fields;
    if (is_tabbed(options_.format)) seconds.assign(firsts.size(), Fields{});
    const bool has_mates = !seconds.empty();
    unsigned mate = 0;
    try {
      for (index_ = 0; index_ < firsts.size(); ++index_) {
        mate = 0;
        const bool pair = tabbed_ ? split_columns(0) : has_mates;
        parse_read(firsts[index_], pair ? '1' : 0);
        if (!pair) continue;
        mate = 1;
        if (tabbed_ && !is_tabbed(options_.format)) split_columns(1);
        parse_read(seconds[index_], '2');
      }
    } catch (const RecordFault& fault) {
      throw locate(fault, options_, files, batch_, mate,
                   options_.trims() ? batch_.cut_indexes[index_] : index_,
                   without_line_ends(batch_.view(batch_.fields[mate][index_].name)));
    }
  }

  [[nodiscard]] InputNotes take_notes() && {
    const auto& [firsts, seconds] = batch_.fields;
    const bool named_apart = !seconds.empty() && !tabbed_;
    for (std::size_t i = 0; i < firsts.size();) {
      const std::uint64_t taken = batch_.first_number - options_.skip + i;
      const bool early = taken < InputNotes::kSampledReads;
      if (early) notes_.see_qualities(batch_.view(firsts[i].qualities));
      if (named_apart && (early || taken % InputNotes::kNameStride == 0)) {
        notes_.see_mates(batch_.first_number + i, batch_.view(firsts[i].name),
                         batch_.view(seconds[i].name));
      }
      i += early ? 1 : InputNotes::kNameStride - taken % InputNotes::kNameStride;
    }
    return std::move(notes_);
  }

 private:
  [[nodiscard]] bool is(ReadFormat format) const { return options_.format == format; }

  // The cutter leaves a tab-separated line whole, in `bases`. Tells whether the read has a mate.
  bool split_columns(unsigned side) {
    Fields& fields = batch_.fields[side][index_];
    std::array<Span, kQseqColumns + 1> columns;
    const std::size_t most =
        is(ReadFormat::kQseq) ? columns.size() : 5 + is(ReadFormat::kTabbedWithTwoNames);
    std::size_t count = 0;
    const std::string_view line = batch_.view(fields.bases);
    for (std::size_t from = 0; from <= line.size() && count < most; ++count) {
      const std::size_t to = std::min(line.find('\t', from), line.size());
      columns[count] = {static_cast<std::uint32_t>(fields.bases.start + from),
                        static_cast<std::uint32_t>(to - from)};
      from = to + 1;
    }
    fields = {columns[0], columns[1], columns[2], fields.record};
    if (is(ReadFormat::kQseq)) take_qseq({columns.data(), count}, fields);
    if (!is_tabbed(options_.format)) return !options_.mates.empty();
    if (count == 3) return false;
    if (count != most) {
      throw RecordFault(
          fmt::format("{} needs 3 tab-separated fields for a read or {} for a pair, not {}",
                      most == 5 ? "--12" : "--tab6", most, count));
    }
    batch_.fields[1][index_] = {columns[most == 5 ? 0 : 3], columns[most - 2], columns[most - 1],
                                fields.record};
    return true;
  }

  // The first eight columns make the name. The last says whether the read passed quality control.
  void take_qseq(std::span<const Span> columns, Fields& fields) {
    if (columns.size() != kQseqColumns ||
        (batch_.view(columns.back()) != "0" && batch_.view(columns.back()) != "1")) {
      throw RecordFault("--qseq needs 11 tab-separated fields, the last of them 0 or 1");
    }
    const std::string_view name =
        batch_.view({columns[0].start, columns[8].start - 1 - columns[0].start});
    char* const start = room(name.size());
    char* const end = std::ranges::replace_copy(name, start, '\t', '_').out;
    start[name.rfind('\t')] = '/';
    fields = {commit(end), columns[8], columns[9], fields.record};
  }

  // `mate_digit` is '1', '2', or 0 for a single read.
  void parse_read(Fields& fields, char mate_digit) {
    Span bases = chomped(fields.bases);
    const std::string_view sequence = batch_.view(bases);
    char oddity = 0;
    if (!BaseDecoder::is_decoded(sequence)) {
      oddity = bases_.first_oddity(sequence);
      bases = commit(bases_.decode(sequence, room(sequence.size())));
    }
    Span qualities = default_qualities_;
    if (has_qualities_) {
      qualities = chomped(fields.qualities);
      if (const auto text = batch_.view(qualities); !qualities_.is_decoded(text)) {
        qualities = commit(qualities_.decode(text, room(text.size())));
      }
      if (qualities.size != bases.size) refuse_counts(sequence, bases.size, qualities.size);
    }

    std::uint32_t skipped = std::min(trim5_, bases.size);
    std::uint32_t length = bases.size - skipped - std::min(trim3_, bases.size - skipped);
    if (options_.bowtie2 && length > options_.bowtie2->trim_to) {
      if (options_.bowtie2->trims_to_3_end) skipped += length - options_.bowtie2->trim_to;
      length = options_.bowtie2->trim_to;
    }
    if (length > max_length_) refuse_length(length);
    fields.bases = {bases.start + skipped, length};
    fields.qualities = {qualities.start + (has_qualities_ ? skipped : 0), length};
    fields.name = full_name(chomped(fields.name), mate_digit);
    if (oddity != 0)
      notes_.see_oddity(batch_.first_number + index_, batch_.view(fields.name), oddity);
  }

  Span full_name(Span given, char mate_digit) {
    if (given.size > kMaxReadNameBytes) throw name_too_long();
    std::string_view name = batch_.view(given);
    std::string rewritten_name;  // `room` may move the buffer that holds it
    const bool rewrites =
        options_.bowtie2 && (is(ReadFormat::kQseq) || !all_bytes(name, [](auto bytes) {
                               return (bytes >= ' ') & (bytes <= '~');
                             }));
    if (rewrites) {
      std::ranges::copy_if(name, std::back_inserter(rewritten_name), is_text_byte);
      name = rewritten_name;
    }
    const bool numbered = name.empty() && !is_tabbed(options_.format);
    const std::array<char, kMateSuffixBytes> suffix = {'/', mate_digit};
    const bool suffixed =
        mate_digit != 0 &&
        (options_.bowtie2 || !name.ends_with(std::string_view(suffix.data(), suffix.size())));
    if (!numbered && !suffixed && !rewrites) return given;

    constexpr std::size_t kMaxDigits = std::numeric_limits<std::uint64_t>::digits10 + 1;
    char* out = room(name.size() + kMaxDigits + suffix.size());
    out = numbered ? std::to_chars(out, out + kMaxDigits, batch_.first_number + index_).ptr
                   : std::copy(name.begin(), name.end(), out);
    return commit(suffixed ? std::copy(suffix.begin(), suffix.end(), out) : out);
  }

  [[noreturn]] void refuse_counts(std::string_view sequence, std::size_t bases,
                                  std::size_t qualities) const {
    std::string cause = describe_counts(bases, qualities);
    const auto stray = std::find_if(sequence.begin(), sequence.end(), [this](char byte) {
      return !bases_.is_base(byte) && !is_line_end(byte);
    });
    if (stray != sequence.end()) cause += "; " + describe_byte(*stray) + " is not a base";
    if (is(ReadFormat::kCommandLine)) cause += " (-c takes sequences, not file names)";
    throw RecordFault(cause);
  }

  [[noreturn]] void refuse_length(std::uint32_t length) const {
    throw RecordFault("it has " + std::to_string(length) + " bases, and the limit is " +
                      std::to_string(max_length_) + "; -3 and -5 can trim it");
  }

  [[nodiscard]] Span chomped(Span span) const {
    return {span.start, static_cast<std::uint32_t>(without_line_ends(batch_.view(span)).size())};
  }

  // Space for a rewritten field. The buffer doubles only until this batch's need is foreseeable.
  char* room(std::size_t count) {
    const std::size_t needed = rewritten_.size() + count;
    if (needed > rewritten_.capacity()) {
      const std::size_t foreseen = needed * batch_.fields[0].size() / (index_ + 1);
      rewritten_.reserve(std::min(foreseen + foreseen / 16, 2 * needed));
    }
    return rewritten_.room(count);
  }

  // Ends the field that was written into `room`.
  Span commit(const char* end) {
    const auto start = static_cast<std::uint32_t>(rewritten_.size());
    rewritten_.end_at(end);
    return {BatchContent::kRewritten << Span::kOffsetBits | start,
            static_cast<std::uint32_t>(rewritten_.size()) - start};
  }

  const InputOptions& options_;
  BatchContent& batch_;
  ByteBuffer& rewritten_;
  const BaseDecoder bases_;
  const QualityDecoder qualities_;
  const bool tabbed_;
  const bool has_qualities_;
  const std::uint32_t trim5_;
  const std::uint32_t trim3_;
  const std::uint32_t max_length_;
  Span default_qualities_;
  std::size_t index_ = 0;
  InputNotes notes_;
};

}  // namespace

InputNotes parse_batch(const InputOptions& options, const std::array<std::string, 2>& files,
                       BatchContent& batch) {
  BatchParser parser(options, batch);
  parser.parse(files);
  return std::move(parser).take_notes();
}

}  // namespace gpualign::reads
