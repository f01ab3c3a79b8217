// What SAM and BAM records say: Bowtie's fields, or those of --standard-sam.
#include <algorithm>

#include "aligners/bowtie1/formatter.hpp"
#include "records/text.hpp"

namespace gpualign::bowtie1 {
namespace {

// The value of the MD tag, which runs along the reference.
char* put_mismatch_string(char* out, const Alignment& alignment, std::size_t length) {
  const std::size_t count = alignment.mismatches.size();
  std::size_t covered = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Mismatch& mismatch = alignment.mismatches[alignment.reverse ? count - 1 - i : i];
    const std::size_t at =
        alignment.reverse ? length - 1 - mismatch.read_offset : mismatch.read_offset;
    out = records::put_number(out, at - covered);
    *out++ = mismatch.reference_base;
    covered = at + 1;
  }
  return records::put_number(out, length - covered);
}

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

// The list of tags is fixed at compile time, so that the flattened encoder need not walk it.
template <bool kStandard>
class SamFormatter final : public Formatter {
 public:
  SamFormatter(const AlignOptions& options, const Outputs& outputs)
      : Formatter(outputs),
        mapq_(options.format.mapq),
        over_the_limit_(std::int64_t{options.search.hit_limit} + 1) {}

  [[gnu::flatten]] void add_single(OutputPiece& piece, PlacedRead hit,
                                   const HitOrdinal& ordinal) const override {
    Record record{.name = hit.read.name};
    add_mapped(piece, record, hit, ordinal);
  }

  void add_pair(OutputPiece& piece, PlacedRead upstream, PlacedRead downstream,
                const HitOrdinal& ordinal) const override {
    add_mate(piece, upstream, downstream, ordinal, true);
    add_mate(piece, downstream, upstream, ordinal, false);
  }

 private:
  [[gnu::flatten]] void add_unplaced(OutputPiece& piece, const ReadView& read,
                                     const ReadView* mate2, bool suppressed) const override {
    if (!outputs_.options().sam_unaligned || (suppressed && !kStandard)) return;
    const Tag tags[] = {{"XM", suppressed ? over_the_limit_ : 0}};
    const auto add = [&](std::string_view name, const ReadView& own, std::uint32_t flag) {
      outputs_.add(piece, {.name = name,
                           .flag = flag | BAM_FUNMAP,
                           .bases = own.bases,
                           .qualities = own.qualities,
                           .tags = tags});
    };
    if (mate2 == nullptr) return add(read.name, read, 0);
    constexpr std::uint32_t kBoth = BAM_FPAIRED | BAM_FMUNMAP;
    add(without_mate_suffix(read.name), read, kBoth | BAM_FREAD1);
    add(without_mate_suffix(kStandard ? read.name : mate2->name), *mate2, kBoth | BAM_FREAD2);
  }

  [[gnu::flatten]] void add_mate(OutputPiece& piece, PlacedRead own, PlacedRead mate,
                                 const HitOrdinal& ordinal, bool printed_first) const {
    const bool first_mate = own.alignment.mate == 0;
    Record record{.name = without_mate_suffix((kStandard && !first_mate ? mate : own).read.name)};
    record.flag = BAM_FPAIRED | BAM_FPROPER_PAIR | (first_mate ? BAM_FREAD1 : BAM_FREAD2) |
                  (mate.alignment.reverse ? BAM_FMREVERSE : 0);
    record.mate_reference = static_cast<std::int32_t>(own.alignment.reference);
    record.mate_position = mate.alignment.position;
    record.template_length = kStandard ? standard_template_length(own, mate, printed_first)
                                       : bowtie_template_length(own, mate);
    add_mapped(piece, record, own, ordinal);
  }

  // Completes `record`, which has its name and what concerns its mate.
  void add_mapped(OutputPiece& piece, Record& record, PlacedRead hit,
                  const HitOrdinal& ordinal) const {
    const auto& [read, alignment] = hit;
    const std::uint32_t cigar[] = {
        bam_cigar_gen(static_cast<std::uint32_t>(read.bases.size()), BAM_CMATCH)};
    // No base takes more than two bytes of it, as in "0A".
    char md[2 * kMaxReadLength + ByteBuffer::kSlack];
    const char* const md_end = put_mismatch_string(md, alignment, read.bases.size());
    const auto number = [](std::uint64_t count) { return static_cast<std::int64_t>(count); };
    const Tag tags[] = {{"XA", alignment.stratum},
                        {"MD", std::string_view(md, md_end)},
                        {"NM", number(alignment.mismatches.size())},
                        {"XM", ordinal.sampled ? over_the_limit_ : number(ordinal.count)},
                        {"NH", number(ordinal.count)},
                        {"HI", number(ordinal.index + 1)}};
    record.flag |= (alignment.reverse ? BAM_FREVERSE : 0) |
                   (kStandard && ordinal.index > 0 ? BAM_FSECONDARY : 0);
    record.reference = static_cast<std::int32_t>(alignment.reference);
    record.position = alignment.position;
    record.mapq = ordinal.sampled ? 0 : mapq_;
    record.cigar = cigar;
    record.bases = read.bases;
    record.qualities = read.qualities;
    record.tags = std::span(tags, kStandard ? 6 : 4);
    outputs_.add(piece, record);
  }

  std::uint32_t mapq_;
  std::int64_t over_the_limit_;
};

}  // namespace

std::unique_ptr<Formatter> make_sam_formatter(const AlignOptions& options, const Outputs& outputs) {
  if (outputs.options().standard_sam) return std::make_unique<SamFormatter<true>>(options, outputs);
  return std::make_unique<SamFormatter<false>>(options, outputs);
}

}  // namespace gpualign::bowtie1
