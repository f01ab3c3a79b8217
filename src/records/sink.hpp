// Where a stream of a run's output goes: parts in input order, then `finish`.
#pragma once

#include <cstdint>
#include <memory>

#include "base/byte_buffer.hpp"

namespace gpualign::records {

// A stretch of one stream: whole records, or whole reads. It is used again, and keeps its memory.
struct Part {
  struct Prepared {
    virtual ~Prepared() = default;
    [[nodiscard]] virtual std::size_t size() const = 0;
  };

  std::uint64_t number = 0;  // rises in input order, and may skip
  ByteBuffer plain;
  ByteBuffer compressed;
  std::unique_ptr<Prepared> prepared;  // for a sink that makes something else of `plain`

  [[nodiscard]] std::size_t size() const {
    return plain.size() + compressed.size() + (prepared ? prepared->size() : 0);
  }
};

class Sink {
 public:
  virtual ~Sink() = default;  // discards what was not committed

  // The work that needs no order, from many threads at once.
  virtual void prepare(Part& part) = 0;

  // The rest are for one thread at a time. `write` leaves the part empty.
  virtual void write(Part& part) = 0;
  // Completes its files, which `commit` then puts in place.
  virtual void finish() = 0;
  virtual void commit() = 0;
  [[nodiscard]] virtual std::uint64_t bytes_written() const = 0;
};

}  // namespace gpualign::records
