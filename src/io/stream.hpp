// The layers that a ByteSource is stacked from.
#pragma once

#include <cstddef>
#include <span>

namespace gpualign::stream {

class Stream {
 public:
  virtual ~Stream() = default;

  // Gives at least one byte, or none at the end; `destination` is not empty. Waits for a pipe
  // only while it has nothing to give, and throws only when all bytes before the fault are given.
  // Not called again after the end or a throw.
  [[nodiscard]] virtual std::size_t read_some(std::span<char> destination) = 0;
};

}  // namespace gpualign::stream
