// Bowtie's own format: eight columns for each alignment.
#include "output/formatter.hpp"
#include "output/text.hpp"

namespace gpualign::output {
namespace {

enum Column : unsigned {
  kName,
  kStrand,
  kReference,
  kPosition,
  kBases,
  kQualities,
  kOtherHits,
  kMismatches
};

constexpr std::size_t kFixedBytes = 64;        // tabs, the strand and two numbers
constexpr std::size_t kBytesPerMismatch = 10;  // "1023:A>C,"

char* put_mismatches(char* out, PlacedRead hit) {
  const char* const start = out;
  for (const Mismatch& mismatch : hit.alignment.mismatches) {
    const char base = hit.read.bases[mismatch.read_offset];
    if (out != start) *out++ = ',';
    out = put_number(out, mismatch.read_offset);
    *out++ = ':';
    *out++ = mismatch.reference_base;
    *out++ = '>';
    *out++ = hit.alignment.reverse ? complement(base) : base;
  }
  return out;
}

class NativeFormatter final : public Formatter {
 public:
  NativeFormatter(const OutputOptions& options, std::span<const Reference> references)
      : references_(options.reference_ids ? ReferenceNames::numbers(references.size())
                                          : ReferenceNames::of(references, options)),
        offset_base_(static_cast<std::uint32_t>(options.offset_base)),
        suppressed_(options.suppressed_columns) {}

  void add_header(RecordSink sink, std::span<const Reference> /*references*/) const override {
    sink.notes |= references_.notes();
  }

  void add_single(RecordSink sink, PlacedRead hit, const HitOrdinal& /*ordinal*/) const override {
    const auto& [read, alignment] = hit;
    const std::string_view reference = references_[alignment.reference];
    char* const start =
        sink.bytes.room(read.name.size() + reference.size() + 2 * read.bases.size() +
                        kBytesPerMismatch * alignment.mismatches.size() + kFixedBytes);
    char* out = start;
    const auto shown = [this](Column column) { return (suppressed_ >> column & 1) == 0; };
    const auto end_column = [&out](char* end) { out = put_literal(end, "\t"); };
    if (shown(kName)) end_column(put_text(out, read.name));
    if (shown(kStrand)) end_column(put_binary(out, alignment.reverse ? '-' : '+'));
    if (shown(kReference)) end_column(put_text(out, reference));
    // Below zero the sum wraps round, as Bowtie's does.
    if (shown(kPosition)) end_column(put_number(out, alignment.position + offset_base_));
    if (shown(kBases)) end_column(put_bases(out, read.bases, alignment.reverse));
    if (shown(kQualities)) end_column(put_qualities(out, read.qualities, alignment.reverse));
    if (shown(kOtherHits)) end_column(put_number(out, alignment.other_hits));
    if (shown(kMismatches)) end_column(put_mismatches(out, hit));
    if (out != start) --out;
    sink.bytes.end_at(put_literal(out, "\n"));
  }

  void add_pair(RecordSink sink, PlacedRead upstream, PlacedRead downstream,
                const HitOrdinal& ordinal) const override {
    add_single(sink, upstream, ordinal);
    add_single(sink, downstream, ordinal);
  }

  void add_unplaced(RecordSink /*sink*/, const ReadView& /*read*/, const ReadView* /*mate2*/,
                    bool /*suppressed*/) const override {}

 private:
  ReferenceNames references_;
  std::uint32_t offset_base_;
  std::uint32_t suppressed_;
};

}  // namespace

std::unique_ptr<Formatter> make_native_formatter(const OutputOptions& options,
                                                 std::span<const Reference> references) {
  return std::make_unique<NativeFormatter>(options, references);
}

}  // namespace gpualign::output
