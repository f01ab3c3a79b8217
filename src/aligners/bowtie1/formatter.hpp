// Turns alignments into the records of one output format.
#pragma once

#include <memory>
#include <span>

#include "gpualign/alignment.hpp"
#include "gpualign/byte_buffer.hpp"
#include "gpualign/options.hpp"
#include "gpualign/read_view.hpp"
#include "output/names.hpp"

namespace gpualign::output {

struct RecordSink {
  ByteBuffer& bytes;
  NameNotes& notes;
};

// One mate of an aligned pair.
struct PlacedRead {
  const ReadView& read;
  const Alignment& alignment;
};

class Formatter {
 public:
  virtual ~Formatter() = default;

  virtual void add_header(RecordSink sink, std::span<const Reference> references) const = 0;
  virtual void add_single(RecordSink sink, PlacedRead hit, const HitOrdinal& ordinal) const = 0;
  virtual void add_pair(RecordSink sink, PlacedRead upstream, PlacedRead downstream,
                        const HitOrdinal& ordinal) const = 0;
  // For a read or pair of which no alignment is printed: it has none, or -m suppressed them.
  virtual void add_unplaced(RecordSink sink, const ReadView& read, const ReadView* mate2,
                            bool suppressed) const = 0;
};

[[nodiscard]] std::unique_ptr<Formatter> make_native_formatter(
    const OutputOptions& options, std::span<const Reference> references);

// For SAM and BAM.
[[nodiscard]] std::unique_ptr<Formatter> make_sam_formatter(const AlignOptions& options,
                                                            std::span<const Reference> references);

}  // namespace gpualign::output
