#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "pipeline/stats.hpp"
#include "records/outputs.hpp"

namespace gpualign {

// Thrown at a thread that waits when the run has already failed elsewhere.
struct Abandoned : std::exception {};

// Takes pieces of output from many threads and writes them in the order of their batches. What
// waits is bounded in bytes, but the oldest batch is never held up by younger ones.
class OrderedWriter {
 public:
  // Takes the piece's content and leaves an empty piece.
  void put(std::uint64_t batch, OutputPiece& piece, bool ends_batch);

  // The run ends before `batch`; with `failure`, if there is one. So errors, too, come in input
  // order, and the one reported does not depend on timing.
  void end_before(std::uint64_t batch, std::exception_ptr failure);

  // Writes until the end, and throws its failure.
  void run(const std::function<void(OutputPiece&)>& write);

  void abandon();

 private:
  struct Waiting {
    OutputPiece piece;
    bool ends_batch;
  };

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable drained_;
  std::multimap<std::uint64_t, Waiting> waiting_;  // equal keys keep their order
  std::size_t waiting_bytes_ = 0;
  std::vector<OutputPiece> spares_;
  std::uint64_t current_ = 0;
  std::uint64_t end_ = ~std::uint64_t{0};
  std::exception_ptr failure_;
  bool writing_ = false;
  bool abandoned_ = false;
};

// A worker's piece in hand, for the batch that it is reporting.
class BatchWriter {
 public:
  BatchWriter(const Outputs& outputs, OrderedWriter& writer, StageSeconds& seconds)
      : outputs_(outputs), writer_(writer), seconds_(seconds) {}

  OutputPiece piece;
  std::uint64_t batch = 0;

  // Call it between reads and between hits, but not between two mates.
  void flush_if_full() {
    if (piece.filled_bytes() >= kPieceBytes) flush(false);
  }
  // The caller times this as formatting; the wait for the writer is taken off.
  void flush(bool ends_batch);

 private:
  static constexpr std::size_t kPieceBytes = std::size_t{7} << 20;
  static constexpr unsigned kPieceBits = 24;  // over 100 TB for one batch

  const Outputs& outputs_;
  OrderedWriter& writer_;
  StageSeconds& seconds_;
  std::uint64_t pieces_in_batch_ = 0;
};

}  // namespace gpualign
