// The last steps, sorted or not: filter, tally, encode, compress, write and index.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/byte_buffer.hpp"
#include "io/block_compressor.hpp"
#include "io/output_file.hpp"
#include "sorting/bam_index.hpp"
#include "sorting/header.hpp"
#include "sorting/hts_record.hpp"
#include "sorting/record_filter.hpp"
#include "sorting/record_tally.hpp"
#include "sorting/sink_options.hpp"

namespace gpualign::sorting {

// A stretch of the file. Use it again: it keeps its memory.
struct EncodedPart {
  ByteBuffer bytes;
  IndexSummary index;
};

class RecordWriter {
 public:
  // Opens the files and writes the header. The arguments must outlive the writer.
  RecordWriter(const SinkOptions& options, const Header& header, BlockCompressor& compressor);

  // Thread-safe. Empties `records`.
  void encode(ByteBuffer& records, std::uint64_t run_number, EncodedPart& part);

  // The rest are for one thread at a time.
  void write(const EncodedPart& part);
  void finish();
  void commit();

  [[nodiscard]] const RecordTally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }
  [[nodiscard]] std::string index_path() const { return index_ ? index_->path : ""; }

 private:
  struct Index {
    BamIndex content;
    std::string path;
    std::string other_path;  // of the other kind
    OutputFile file;
  };

  void write_header(const Header& header);
  void write_bytes(std::string_view bytes);

  const SinkOptions& options_;
  BlockCompressor& compressor_;
  RecordTally tally_;
  std::optional<RecordFilter> filter_;
  std::optional<HtsHeader> text_header_;  // for SAM
  std::optional<OutputFile> file_;
  std::optional<Index> index_;
  std::uint64_t bytes_written_ = 0;
};

}  // namespace gpualign::sorting
