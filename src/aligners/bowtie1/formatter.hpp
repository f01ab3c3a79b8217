// Turns alignments into Bowtie's SAM records, or into lines of its own format.
#pragma once

#include <memory>

#include "aligners/bowtie1/alignment.hpp"
#include "aligners/bowtie1/options.hpp"
#include "records/outputs.hpp"

namespace gpualign::bowtie1 {

// A read or a mate, with one of its alignments.
struct PlacedRead {
  const ReadView& read;
  const Alignment& alignment;
};

// Thread-safe, each thread filling its own piece.
class Formatter {
 public:
  explicit Formatter(const Outputs& outputs) : outputs_(outputs) {}
  virtual ~Formatter() = default;

  virtual void add_single(OutputPiece& piece, PlacedRead hit, const HitOrdinal& ordinal) const = 0;
  virtual void add_pair(OutputPiece& piece, PlacedRead upstream, PlacedRead downstream,
                        const HitOrdinal& ordinal) const = 0;

  // Once for each read or pair, after its alignments. `mate2` is null for a single read.
  void end_read(OutputPiece& piece, const ReadView& read, const ReadView* mate2,
                ReadFate fate) const {
    if (fate == ReadFate::kUnaligned || fate == ReadFate::kSuppressed) {
      add_unplaced(piece, read, mate2, fate == ReadFate::kSuppressed);
    }
    const SideFile file = fate == ReadFate::kAligned     ? SideFile::kAligned
                          : fate == ReadFate::kUnaligned ? SideFile::kUnaligned
                                                         : SideFile::kOverLimit;
    outputs_.copy_read(piece, file, read, mate2);
  }

 protected:
  // For a read or pair of which no alignment is printed: it has none, or -m suppressed them.
  virtual void add_unplaced(OutputPiece& piece, const ReadView& read, const ReadView* mate2,
                            bool suppressed) const = 0;

  const Outputs& outputs_;
};

[[nodiscard]] std::unique_ptr<Formatter> make_native_formatter(const AlignOptions& options,
                                                               const Outputs& outputs);
[[nodiscard]] std::unique_ptr<Formatter> make_sam_formatter(const AlignOptions& options,
                                                            const Outputs& outputs);

[[nodiscard]] inline std::unique_ptr<Formatter> make_formatter(const AlignOptions& options,
                                                               const Outputs& outputs) {
  const bool native = outputs.options().format == OutputFormat::kNative;
  return (native ? make_native_formatter : make_sam_formatter)(options, outputs);
}

}  // namespace gpualign::bowtie1
