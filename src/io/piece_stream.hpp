// Makes a stream's bytes ahead of its reader, piece by piece on other threads, and gives them in
// order.
#pragma once

#include <memory>

#include "base/byte_buffer.hpp"
#include "io/stream.hpp"

namespace gpualign::stream {

// Large enough to make hand-overs rare, small enough to stay in the cache until it is read.
inline constexpr std::size_t kPieceBytes = 1 << 20;

struct Piece {
  ByteBuffer stored;
  ByteBuffer content;
};

// If either step throws, the reader gets the content made so far and then the exception.
class PieceMaker {
 public:
  virtual ~PieceMaker() = default;

  // Takes the next piece from the input; false if there is none. One thread at a time calls it.
  [[nodiscard]] virtual bool cut(Piece& piece) = 0;

  // The rest of the work, which many threads do at once.
  virtual void finish(Piece& /*piece*/) const {}
};

// The reader makes the first kPieceBytes itself, so a small input starts no thread. Destruction
// waits for the steps in progress: interrupt the file first.
[[nodiscard]] std::unique_ptr<Stream> make_piece_stream(std::unique_ptr<PieceMaker> maker,
                                                        unsigned threads);

// Moves the work of `source` to a thread of its own, if `threads` allows one.
[[nodiscard]] std::unique_ptr<Stream> read_ahead(std::unique_ptr<Stream> source, unsigned threads);

}  // namespace gpualign::stream
