// Everything that a run writes about its reads: records, and the files of --al, --un and --max.
// Workers fill and prepare pieces in parallel; one thread at a time writes them, in order.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/block_compressor.hpp"
#include "reads/read_view.hpp"
#include "records/encoder.hpp"
#include "records/paths.hpp"
#include "records/sink.hpp"

namespace gpualign {

enum class SideFile : std::uint8_t { kAligned, kUnaligned, kOverLimit };

// A stretch of the output, for all of its files.
struct OutputPiece {
  std::array<records::Part, records::kStreams> parts;
  records::NameNotes name_notes = 0;
  std::size_t copied_bytes = 0;  // to the side files

  // For lines in the aligner's own format.
  [[nodiscard]] ByteBuffer& text() { return parts[records::kRecordStream].plain; }

  // Quicker than `size`, which it equals until the piece is prepared.
  [[nodiscard]] std::size_t filled_bytes() const {
    return parts[records::kRecordStream].plain.size() + copied_bytes;
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t bytes = 0;
    for (const records::Part& part : parts) bytes += part.size();
    return bytes;
  }
};

class Outputs {
 public:
  // Gives the sink for BAM-encoded records, whatever the output's format.
  using MakeSink = std::function<std::unique_ptr<records::Sink>(
      std::string header_text, const records::ReferenceNames& names, std::span<const Reference>)>;

  // Opens the output and writes its header. With `make_sink`, that is left to its sink.
  Outputs(const InputOptions& input, const OutputOptions& options,
          std::span<const Reference> references, unsigned threads, BlockCompressor& compressor,
          const MakeSink& make_sink = {});

  [[nodiscard]] const OutputOptions& options() const { return options_; }
  [[nodiscard]] std::string_view reference_name(std::size_t reference) const {
    return encoder_.record_names()[reference];
  }
  [[nodiscard]] std::string_view read_group_id() const { return encoder_.read_group_id(); }

  // These are thread-safe, each thread filling its own piece.
  void add(OutputPiece& piece, const Record& record) const {
    encoder_.encode(record, piece.text(), piece.name_notes);
  }
  // `mate2` is null for a single read. Without a file of their own, reads over the limit count as
  // unaligned.
  void copy_read(OutputPiece& piece, SideFile file, const ReadView& read,
                 const ReadView* mate2) const;
  void copy_read(OutputPiece& piece, Bowtie2Output::Side side, unsigned mate,
                 const ReadView& read) const;
  void prepare(OutputPiece& piece) const;

  // The rest are for one thread at a time. `write` leaves the piece empty.
  void write(OutputPiece& piece);
  void finish();
  // After `finish`. Replaces the alignments last.
  void commit();
  [[nodiscard]] std::uint64_t bytes_written() const;  // to all files, after compression
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  OutputOptions options_;
  records::Encoder encoder_;
  std::array<std::string, records::kStreams> paths_;
  std::array<std::unique_ptr<records::Sink>, records::kStreams> sinks_;  // null: not asked for
  bool pair_is_one_record_;                                              // --12

  // The writer's, on a cache line of their own.
  alignas(64) records::NameNotes name_notes_;
  std::vector<std::string> emptied_;
};

}  // namespace gpualign
