#include "io/piece_stream.hpp"

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace gpualign::stream {
namespace {

// Pieces in flight beyond two a thread: enough to have a caller's next large read ready.
constexpr std::size_t kSparePieces = 8;

class PieceStream final : public Stream {
 public:
  PieceStream(std::unique_ptr<PieceMaker> maker, unsigned threads)
      : maker_(std::move(maker)), threads_(threads), slots_(2 * threads + kSparePieces) {}

  ~PieceStream() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    slot_freed_.notify_all();
  }

  std::size_t read_some(std::span<char> destination) override {
    while (unread_.empty()) {
      if (current_ != nullptr) {
        if (current_->fault) std::rethrow_exception(current_->fault);
        if (current_->is_last) return 0;
      }
      advance();
    }
    const std::size_t count = unread_.copy(destination.data(), destination.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  struct Slot {
    Piece piece;
    std::exception_ptr fault;
    bool is_last = false;
    bool is_ready = false;  // guarded by mutex_
  };

  void advance() {
    if (bytes_given_ >= kPieceBytes) {
      while (workers_.size() < threads_) workers_.emplace_back([this] { work(); });
    }
    if (current_ != nullptr) release_current();
    if (workers_.empty()) (void)make_piece();
    std::unique_lock lock(mutex_);
    current_ = &slots_[pieces_released_ % slots_.size()];
    slot_ready_.wait(lock, [&] { return current_->is_ready; });
    unread_ = current_->piece.content.view();
    bytes_given_ += unread_.size();
  }

  void release_current() {
    {
      const std::lock_guard lock(mutex_);
      current_->is_ready = false;
      ++pieces_released_;
    }
    slot_freed_.notify_one();
  }

  void work() {
    while (make_piece()) {
    }
  }

  bool make_piece() {
    std::unique_lock cutting(cut_mutex_);
    if (all_cut_ || !wait_for_free_slot()) return false;
    Slot& slot = slots_[pieces_cut_++ % slots_.size()];
    slot.piece.stored.clear();
    slot.piece.content.clear();
    try {
      all_cut_ = true;  // stays so if `cut` throws
      all_cut_ = slot.is_last = !maker_->cut(slot.piece);
      cutting.unlock();
      if (!slot.is_last) maker_->finish(slot.piece);
    } catch (...) {
      slot.fault = std::current_exception();
    }
    {
      const std::lock_guard lock(mutex_);
      slot.is_ready = true;
    }
    slot_ready_.notify_one();
    return true;
  }

  bool wait_for_free_slot() {
    std::unique_lock lock(mutex_);
    slot_freed_.wait(lock,
                     [&] { return stopping_ || pieces_cut_ < pieces_released_ + slots_.size(); });
    return !stopping_;
  }

  const std::unique_ptr<PieceMaker> maker_;
  const unsigned threads_;
  std::vector<Slot> slots_;  // a ring

  std::mutex cut_mutex_;  // taken before mutex_
  std::uint64_t pieces_cut_ = 0;
  bool all_cut_ = false;

  std::mutex mutex_;
  std::condition_variable slot_freed_;
  std::condition_variable slot_ready_;
  std::uint64_t pieces_released_ = 0;
  bool stopping_ = false;

  // The reader's own.
  Slot* current_ = nullptr;
  std::string_view unread_;
  std::uint64_t bytes_given_ = 0;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

class ReadAhead final : public PieceMaker {
 public:
  explicit ReadAhead(std::unique_ptr<Stream> source) : source_(std::move(source)) {}

  bool cut(Piece& piece) override {
    piece.content.reserve(kPieceBytes);
    piece.content.resize(source_->read_some({piece.content.data(), kPieceBytes}));
    return !piece.content.empty();
  }

 private:
  std::unique_ptr<Stream> source_;
};

}  // namespace

std::unique_ptr<Stream> make_piece_stream(std::unique_ptr<PieceMaker> maker, unsigned threads) {
  return std::make_unique<PieceStream>(std::move(maker), threads);
}

std::unique_ptr<Stream> read_ahead(std::unique_ptr<Stream> source, unsigned threads) {
  if (threads <= 1) return source;
  return make_piece_stream(std::make_unique<ReadAhead>(std::move(source)), 1);
}

}  // namespace gpualign::stream
