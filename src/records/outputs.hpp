// Everything that a run writes about its reads: alignments, and the files of --al, --un and --max.
// Workers format and compress pieces in parallel; one thread at a time writes them, in order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpualign/alignment.hpp"
#include "gpualign/byte_buffer.hpp"
#include "gpualign/options.hpp"
#include "gpualign/read_view.hpp"

namespace gpualign {

// Call before any work. Throws InputError if an output (side files and --stats too) would replace
// an input or another output, or the alignments a FASTA or FASTQ file; and OutputError if one
// cannot be written, as when its folder is missing.
void check_output_paths(const AlignOptions& options, const std::vector<std::string>& index_files);

// The files that --al, --un and --max may write: two each, with _1 and _2, for pairs.
[[nodiscard]] std::vector<std::string> side_file_paths(const AlignOptions& options);

// A stretch of the output, for all of its files. Clear it and use it again: it keeps its memory.
class OutputPiece {
 public:
  // The alignments, then --al, --un and --max, each for the first and the second mate.
  static constexpr std::size_t kStreams = 7;

  [[nodiscard]] std::size_t size() const {
    std::size_t bytes = 0;
    for (const Stream& stream : streams_) bytes += stream.plain.size() + stream.compressed.size();
    return bytes;
  }

  void clear() {
    for (Stream& stream : streams_) {
      stream.plain.clear();
      stream.compressed.clear();
    }
    name_notes_ = 0;
  }

 private:
  friend class AlignmentOutput;
  struct Stream {
    ByteBuffer plain;
    ByteBuffer compressed;
  };
  std::array<Stream, kStreams> streams_;
  unsigned name_notes_ = 0;
};

class AlignmentOutput {
 public:
  // Opens the output and writes its header. Keeps copies of what it needs of its arguments.
  AlignmentOutput(const AlignOptions& options, std::span<const Reference> references);
  ~AlignmentOutput();  // discards what was not committed

  // These four are thread-safe, each thread filling its own piece. A piece may end between any two
  // calls, and must then be sealed.
  void add_alignment(OutputPiece& piece, const ReadView& read, const Alignment& alignment,
                     const HitOrdinal& ordinal) const;
  void add_pair(OutputPiece& piece, const ReadView& mate1, const ReadView& mate2,
                const Alignment& upstream, const Alignment& downstream,
                const HitOrdinal& ordinal) const;
  // Once for each read or pair, after its alignments. `mate2` is null for a single read.
  void end_read(OutputPiece& piece, const ReadView& read, const ReadView* mate2,
                ReadFate fate) const;
  // Compresses what is bound for BAM and .gz files.
  void seal(OutputPiece& piece) const;

  // The rest are for one thread at a time.
  void write(const OutputPiece& piece);
  // Finishes every file before it replaces any, and replaces the alignments last.
  void commit();
  [[nodiscard]] std::uint64_t bytes_written() const;  // to all files, after compression
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpualign
