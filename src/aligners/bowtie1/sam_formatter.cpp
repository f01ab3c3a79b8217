// What SAM and BAM records say: Bowtie's fields, or those of --standard-sam.
#include <optional>

#include "output/formatter.hpp"
#include "output/sam_encoding.hpp"
#include "output/sam_header.hpp"

namespace gpualign::output {
namespace {

constexpr std::size_t kFixedBytes = 256;  // separators, tag names, and every number at its longest
constexpr std::size_t kBytesPerMismatch = 5;  // "1023A"

std::int64_t start_of(PlacedRead hit) {
  return hit.alignment.position;
}

std::int64_t end_of(PlacedRead hit) {
  return start_of(hit) + static_cast<std::int64_t>(hit.read.bases.size());
}

// Bowtie measures to the end of the mate that starts last. Mates that start together both get
// the other's length.
std::int64_t bowtie_template_length(PlacedRead own, PlacedRead mate) {
  return start_of(own) > start_of(mate) ? start_of(mate) - end_of(own)
                                        : end_of(mate) - start_of(own);
}

std::int64_t standard_template_length(PlacedRead own, PlacedRead mate, bool printed_first) {
  const std::int64_t span =
      std::max(end_of(own), end_of(mate)) - std::min(start_of(own), start_of(mate));
  const bool leftmost =
      start_of(own) == start_of(mate) ? printed_first : start_of(own) < start_of(mate);
  return leftmost ? span : -span;
}

// Every mate's name ends in /1 or /2.
std::string_view without_mate_suffix(std::string_view name) {
  return name.substr(0, name.size() - 2);
}

template <typename Encoding>
class SamFormatter final : public Formatter {
 public:
  SamFormatter(const AlignOptions& options, std::span<const Reference> references)
      : options_(options),
        query_names_(options.output),
        names_(ReferenceNames::of(references, options.output)) {
    if (options.output.reference_ids) numbers_ = ReferenceNames::numbers(references.size());
    read_group_.append(standard() ? read_group_id(options) : "");
  }

  void add_header(RecordSink sink, std::span<const Reference> references) const override {
    sink.notes |= names_.notes();
    append_header(sink.bytes, options_, references, names_);
  }

  // Flattened, so that the compiler drops the branches for pairs and unmapped reads.
  [[gnu::flatten]] void add_single(RecordSink sink, PlacedRead hit,
                                   const HitOrdinal& ordinal) const override {
    add(sink, hit.read.name, mapped_record(hit, ordinal), ordinal);
  }

  void add_pair(RecordSink sink, PlacedRead upstream, PlacedRead downstream,
                const HitOrdinal& ordinal) const override {
    add_mate(sink, upstream, downstream, ordinal, true);
    add_mate(sink, downstream, upstream, ordinal, false);
  }

  void add_unplaced(RecordSink sink, const ReadView& read, const ReadView* mate2,
                    bool suppressed) const override {
    if (!options_.output.sam_unaligned || (suppressed && !standard())) return;
    const std::uint64_t reported = suppressed ? over_the_limit() : 0;
    if (mate2 == nullptr) {
      add(sink, read.name, {.read = read, .flag = BAM_FUNMAP, .reported = reported}, {});
      return;
    }
    constexpr std::uint32_t kBoth = BAM_FPAIRED | BAM_FUNMAP | BAM_FMUNMAP;
    add(sink, without_mate_suffix(read.name),
        {.read = read, .flag = kBoth | BAM_FREAD1, .reported = reported}, {});
    add(sink, without_mate_suffix(standard() ? read.name : mate2->name),
        {.read = *mate2, .flag = kBoth | BAM_FREAD2, .reported = reported}, {});
  }

 private:
  [[nodiscard]] bool standard() const { return options_.output.standard_sam; }
  [[nodiscard]] std::uint64_t over_the_limit() const {
    return std::uint64_t{options_.search.hit_limit} + 1;
  }

  [[nodiscard]] SamRecord mapped_record(PlacedRead hit, const HitOrdinal& ordinal) const {
    SamRecord record{.read = hit.read, .alignment = &hit.alignment};
    record.flag = (hit.alignment.reverse ? BAM_FREVERSE : 0) |
                  (standard() && ordinal.index > 0 ? BAM_FSECONDARY : 0);
    record.mapq = ordinal.sampled ? 0 : options_.output.mapq;
    record.reported = ordinal.sampled ? over_the_limit() : ordinal.count;
    return record;
  }

  [[gnu::flatten]] void add_mate(RecordSink sink, PlacedRead own, PlacedRead mate,
                                 const HitOrdinal& ordinal, bool printed_first) const {
    const bool first_mate = own.alignment.mate == 0;
    SamRecord record = mapped_record(own, ordinal);
    record.mate = &mate.alignment;
    record.flag |= BAM_FPAIRED | BAM_FPROPER_PAIR | (first_mate ? BAM_FREAD1 : BAM_FREAD2) |
                   (mate.alignment.reverse ? BAM_FMREVERSE : 0);
    record.template_length = standard() ? standard_template_length(own, mate, printed_first)
                                        : bowtie_template_length(own, mate);
    const ReadView& named = standard() && !first_mate ? mate.read : own.read;
    add(sink, without_mate_suffix(named.name), record, ordinal);
  }

  void add(RecordSink sink, std::string_view name, const SamRecord& record,
           const HitOrdinal& ordinal) const {
    const Alignment* const alignment = record.alignment;
    const std::size_t length = record.read.bases.size();
    std::string_view reference;
    std::size_t most_bytes = name.size() + 2 * length + read_group_.size() + kFixedBytes;
    if (alignment != nullptr) {
      reference = (numbers_ ? *numbers_ : names_)[alignment->reference];
      most_bytes += reference.size() + kBytesPerMismatch * alignment->mismatches.size();
    }
    char* const start = sink.bytes.room(most_bytes);
    char* out = query_names_.put(start + Encoding::kBytesBeforeName, name,
                                 (record.flag & BAM_FPAIRED) != 0, sink.notes);
    out = Encoding::put_fields(start, out, record, reference);
    if (standard()) {  // Bowtie lets through one quality more than SAM has
      std::replace(out - length, out, char{Encoding::kTopQuality + 1}, Encoding::kTopQuality);
    }
    if (alignment != nullptr) {
      out = Encoding::put_number_tag(out, "XA", alignment->stratum);
      out = put_mismatch_string(Encoding::begin_text_tag(out, "MD"), *alignment, length);
      out = Encoding::end_text_tag(out);
      out = Encoding::put_number_tag(out, "NM", alignment->mismatches.size());
    }
    out = Encoding::put_number_tag(out, "XM", record.reported);
    if (standard()) {
      if (alignment != nullptr) {
        out = Encoding::put_number_tag(out, "NH", ordinal.count);
        out = Encoding::put_number_tag(out, "HI", ordinal.index + 1);
      }
      out = put_text(Encoding::begin_text_tag(out, "RG"), read_group_.view());
      out = Encoding::end_text_tag(out);
    }
    sink.bytes.end_at(Encoding::end_record(start, out));
  }

  AlignOptions options_;
  QueryNames query_names_;
  ReferenceNames names_;
  std::optional<ReferenceNames> numbers_;  // --refidx changes the records but not the header
  ByteBuffer read_group_;
};

}  // namespace

std::unique_ptr<Formatter> make_sam_formatter(const AlignOptions& options,
                                              std::span<const Reference> references) {
  if (options.output.format == OutputFormat::kBam) {
    return std::make_unique<SamFormatter<BamEncoding>>(options, references);
  }
  return std::make_unique<SamFormatter<TextEncoding>>(options, references);
}

}  // namespace gpualign::output
