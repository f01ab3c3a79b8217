// Bowtie's own format: eight columns for each alignment.
#include "aligners/bowtie1/formatter.hpp"
#include "records/text.hpp"

namespace gpualign::bowtie1 {
namespace {

using namespace records;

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

constexpr std::size_t kFixedLineBytes = 64;    // tabs, the strand and two numbers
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
  NativeFormatter(const FormatOptions& options, const Outputs& outputs)
      : Formatter(outputs),
        offset_base_(static_cast<std::uint32_t>(options.offset_base)),
        suppressed_(options.suppressed_columns) {}

  void add_single(OutputPiece& piece, PlacedRead hit,
                  const HitOrdinal& /*ordinal*/) const override {
    const auto& [read, alignment] = hit;
    const std::string_view reference = outputs_.reference_name(alignment.reference);
    char* const start =
        piece.text().room(read.name.size() + reference.size() + 2 * read.bases.size() +
                          kBytesPerMismatch * alignment.mismatches.size() + kFixedLineBytes);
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
    piece.text().end_at(put_literal(out, "\n"));
  }

  void add_pair(OutputPiece& piece, PlacedRead upstream, PlacedRead downstream,
                const HitOrdinal& ordinal) const override {
    add_single(piece, upstream, ordinal);
    add_single(piece, downstream, ordinal);
  }

  void add_unplaced(OutputPiece& /*piece*/, const ReadView& /*read*/, const ReadView* /*mate2*/,
                    bool /*suppressed*/) const override {}

 private:
  std::uint32_t offset_base_;
  std::uint32_t suppressed_;
};

}  // namespace

std::unique_ptr<Formatter> make_native_formatter(const AlignOptions& options,
                                                 const Outputs& outputs) {
  return std::make_unique<NativeFormatter>(options.format, outputs);
}

}  // namespace gpualign::bowtie1
