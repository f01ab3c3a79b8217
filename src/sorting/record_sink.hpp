// From encoded records in input order to the finished file, as
//
//   samtools fixmate -m | sort | markdup [-r] | view
//
// would make it, with the steps left out that are not asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_buffer.hpp"
#include "io/block_compressor.hpp"
#include "sorting/fixmate.hpp"
#include "sorting/header.hpp"
#include "sorting/key_sorter.hpp"
#include "sorting/record_sorter.hpp"
#include "sorting/record_writer.hpp"
#include "sorting/sink_options.hpp"
#include "sorting/sorted_output.hpp"

namespace gpualign::sorting {

// What `prepare` hands to `write`. It may be used again.
class PreparedPiece {
 public:
  // For a queue that is bounded in bytes.
  [[nodiscard]] std::size_t size() const;

 private:
  friend class RecordSink;
  PieceEdges edges_;
  std::vector<Chunk> chunks_;
  EncodedPart encoded_;  // if not sorting
};

class RecordSink {
 public:
  // `header` is the aligner's. Opens the output, its index and a temporary file. `compressor` and
  // `key_sorter` must outlive the sink.
  RecordSink(SinkOptions options, Header header, BlockCompressor& compressor,
             KeySorter& key_sorter);

  // From many threads at once, in any order. Leaves `records` empty; may take its memory and give
  // it as much anew. `number` rises in input order, and only goes to `on_records` when not sorting.
  void prepare(ByteBuffer& records, std::uint64_t number, PreparedPiece& piece);
  // From one thread at a time, in input order. When sorting, it waits only for a spill.
  void write(PreparedPiece& piece);
  // Completes the files, which have no names yet.
  void finish();
  // Names the index, then the output. Without this call, nothing is left of either.
  void commit() { writer_.commit(); }

  // After `finish`.
  [[nodiscard]] std::string flagstat_text() const { return writer_.tally().flagstat_text(); }
  [[nodiscard]] std::string idxstats_text() const {
    return writer_.tally().idxstats_text(header_.references);
  }
  [[nodiscard]] const SortStats& stats() const { return stats_; }
  [[nodiscard]] std::uint64_t bytes_written() const { return writer_.bytes_written(); }
  // Empty if there is no index: the output is unsorted, plain text, or no regular file.
  [[nodiscard]] std::string index_path() const { return writer_.index_path(); }

 private:
  SinkOptions options_;
  Header header_;
  SortPlan plan_;
  RecordWriter writer_;
  MateFixer fixer_;
  ByteBuffer fixed_edges_;
  std::optional<RecordSorter> sorter_;
  SortStats stats_;
};

}  // namespace gpualign::sorting
