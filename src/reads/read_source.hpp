// Read input in every format. One thread cuts the files into batches; any thread parses them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_buffer.hpp"
#include "reads/input_options.hpp"
#include "reads/read_view.hpp"

namespace gpualign {

inline constexpr std::size_t kMaxReadNameBytes = 65535;
inline constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20;  // blank lines included

namespace reads {

class TrimStage;

// Bytes of a batch. The top two bits of `start` choose one of its buffers; the rest are an offset.
struct Span {
  static constexpr unsigned kOffsetBits = 30;
  static constexpr std::uint32_t kOffsetMask = (1U << kOffsetBits) - 1;

  std::uint32_t start = 0;
  std::uint32_t size = 0;
};

// Cutting finds the fields as they stand in the file. Parsing narrows each to what ReadView
// promises, or points it at a rewritten copy.
struct Fields {
  Span name, bases, qualities, record;
};

// Where a batch's first record stands, for messages.
struct Origin {
  std::size_t list_index = 0;
  std::uint64_t records_before = 0;
};

struct BatchContent {
  static constexpr unsigned kRewritten = 2;
  static constexpr unsigned kTrimmed = 3;

  std::array<ByteBuffer, 4> buffers;          // each mate file's text, then rewritten fields
  std::array<std::vector<Fields>, 2> fields;  // by mate; an absent second mate has no name
  std::array<Origin, 2> origins;
  std::size_t source = 0;
  std::uint64_t first_number = 0;          // counts reads or pairs over all files, skipped ones too
  std::uint64_t serial = 0;                // counts batches
  std::vector<std::uint32_t> cut_indexes;  // once trimmed: each read's place among those cut

  [[nodiscard]] std::string_view view(Span span) const {
    return {buffers[span.start >> Span::kOffsetBits].data() + (span.start & Span::kOffsetMask),
            span.size};
  }
};

}  // namespace reads

// Reads or pairs in input order. Use one again and again: its buffers are kept.
class ReadBatch {
 public:
  [[nodiscard]] std::size_t size() const { return content_.fields[0].size(); }

  // Of the first, counting reads or pairs over all files, skipped ones too.
  [[nodiscard]] std::uint64_t first_number() const { return content_.first_number; }

  // These two need a parsed batch.
  [[nodiscard]] bool is_pair(std::size_t i) const {
    return !content_.fields[1].empty() && content_.fields[1][i].name.size != 0;
  }
  [[nodiscard]] ReadView read(std::size_t i, unsigned mate = 0) const {
    const reads::Fields& fields = content_.fields[mate][i];
    return {content_.view(fields.name), content_.view(fields.bases),
            content_.view(fields.qualities), content_.view(fields.record)};
  }

  [[nodiscard]] std::size_t memory_bytes() const {
    std::size_t bytes = 0;
    for (const auto& buffer : content_.buffers) bytes += buffer.capacity();
    for (const auto& fields : content_.fields) bytes += fields.capacity() * sizeof(reads::Fields);
    return bytes;
  }

 private:
  friend class ReadSource;
  reads::BatchContent content_;
};

class ReadSource {
 public:
  // Throws InputError if a listed file is missing. Nothing is opened or read yet.
  ReadSource(const InputOptions& options, std::uint32_t batch_reads, unsigned threads);
  ~ReadSource();
  ReadSource(const ReadSource&) = delete;
  ReadSource& operator=(const ReadSource&) = delete;

  // From any thread: a `next` that waits for a pipe, now or later, gives up.
  void interrupt();

  // Cuts the next batch; false at the end. One thread at a time. A batch has `batch_reads` reads
  // or pairs unless a file ends or its text would pass about 4 MB; only trimming empties it. Throws
  // InputError, but only after handing out every record that stands before the fault.
  [[nodiscard]] bool next(ReadBatch& batch);

  // Call once for every batch, on any thread, starting them in their order. Throws InputError.
  void parse(ReadBatch& batch) const;

  // From 0 to 1; unknown for pipes. Any thread.
  [[nodiscard]] std::optional<double> progress() const;

  // These are for when every batch is parsed. An alert says that input may be missing.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<std::string> alerts() const;
  [[nodiscard]] bool mates_differ() const;
  [[nodiscard]] const reads::TrimStage* trimming() const;  // null without --trim

 private:
  class State;
  std::vector<std::unique_ptr<State>> sources_;
  std::size_t current_ = 0;
};

}  // namespace gpualign
