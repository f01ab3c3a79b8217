#include "pipeline/ordered_writer.hpp"

namespace gpualign {
namespace {

constexpr std::size_t kWaitingBytes = std::size_t{64} << 20;
// While the writer waits for the oldest batch, later ones with many hits go on being formatted.
constexpr std::size_t kMostBytesAhead = std::size_t{512} << 20;

}  // namespace

void OrderedWriter::put(std::uint64_t batch, OutputPiece& piece, bool ends_batch) {
  static const std::size_t bytes_ahead = std::min(kMostBytesAhead, usable_memory_bytes() / 64);
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] {
    return abandoned_ || waiting_bytes_ < kWaitingBytes ||
           (waiting_bytes_ < bytes_ahead && !writing_) ||
           (batch <= current_ + 1 && waiting_.count(batch) < 2);
  });
  if (abandoned_) throw Abandoned();
  const std::size_t bytes = piece.size();
  waiting_.emplace(batch, Waiting{std::move(piece), ends_batch});
  waiting_bytes_ += bytes;
  piece = OutputPiece();
  if (!spares_.empty()) {
    piece = std::move(spares_.back());
    spares_.pop_back();
  }
  if (batch == current_) arrived_.notify_one();
}

void OrderedWriter::end_before(std::uint64_t batch, std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (batch >= end_) return;
  end_ = batch;
  failure_ = std::move(failure);
  arrived_.notify_one();
}

void OrderedWriter::run(const std::function<void(OutputPiece&)>& write) {
  std::unique_lock lock(mutex_);
  for (;;) {
    writing_ = waiting_.contains(current_);
    if (!writing_) drained_.notify_all();
    arrived_.wait(lock, [&] { return current_ >= end_ || waiting_.contains(current_); });
    writing_ = true;
    if (current_ >= end_) break;
    Waiting next = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (next.ends_batch) ++current_;
    waiting_bytes_ -= next.piece.size();
    lock.unlock();
    drained_.notify_all();
    write(next.piece);
    lock.lock();
    spares_.push_back(std::move(next.piece));
  }
  if (failure_) std::rethrow_exception(failure_);
}

void OrderedWriter::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  drained_.notify_all();
}

void BatchWriter::flush(bool ends_batch) {
  piece.parts[records::kRecordStream].number = batch << kPieceBits | pieces_in_batch_;
  pieces_in_batch_ = ends_batch ? 0 : pieces_in_batch_ + 1;
  outputs_.prepare(piece);
  const Stopwatch blocked;
  writer_.put(batch, piece, ends_batch);
  seconds_.format -= blocked.seconds();
}

}  // namespace gpualign
