// An input file as a stream of bytes, decompressed if its content says that it is compressed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace gpualign {

// A fault part of the way through a read. The bytes before it are in the destination, for a caller
// that may need no more than those.
class InterruptedRead : public InputError {
 public:
  InterruptedRead(const std::string& message, std::size_t bytes_filled)
      : InputError(message), bytes_filled_(bytes_filled) {}
  [[nodiscard]] std::size_t bytes_filled() const { return bytes_filled_; }

 private:
  std::size_t bytes_filled_;
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `destination` and gives the count; less than its size means that the stream ended whole.
  // Throws InterruptedRead, naming the file, if it cannot be read or is cut or corrupt.
  [[nodiscard]] virtual std::size_t read(std::span<char> destination) = 0;

  // Whether its writer may pause, as a pipe's may. `read_some` then gives what has come, and
  // nothing only at the end.
  [[nodiscard]] virtual bool may_stall() const { return false; }
  [[nodiscard]] virtual std::size_t read_some(std::span<char> destination) {
    return read(destination);
  }

  // Signs that data may be missing, each a sentence that names the file. Whole at the end.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  // Bytes of the file itself, before decompression, consumed so far. For progress.
  [[nodiscard]] virtual std::uint64_t stored_bytes_read() const = 0;
};

// Opens `path` ("-" is standard input). Up to `threads` threads read or decompress it. A request
// to `stop` fails a read that waits for a pipe.
[[nodiscard]] std::unique_ptr<ByteSource> open_byte_source(const std::string& path,
                                                           unsigned threads,
                                                           const std::stop_token& stop = {});

}  // namespace gpualign
