// A stream that goes to one file as it is, or as BGZF.
#pragma once

#include <optional>
#include <string>

#include "io/block_compressor.hpp"
#include "io/output_file.hpp"
#include "records/sink.hpp"

namespace gpualign::records {

class FileSink final : public Sink {
 public:
  // Without a call of `open`, the file is made only if it gets any bytes or replaces an older one.
  // A null `compressor` writes plain bytes.
  FileSink(std::string path, BlockCompressor* compressor)
      : path_(std::move(path)), compressor_(compressor) {}

  void open(std::string_view header, unsigned threads);

  void prepare(Part& part) override;
  void write(Part& part) override;
  void finish() override;
  void commit() override;
  [[nodiscard]] std::uint64_t bytes_written() const override { return bytes_written_; }

 private:
  void write_bytes(std::string_view bytes);

  std::string path_;
  BlockCompressor* compressor_;
  // The writer's, on a cache line of their own.
  alignas(64) std::optional<OutputFile> file_;
  std::uint64_t bytes_written_ = 0;
};

}  // namespace gpualign::records
