// samtools markdup, in parallel.
//
// samtools keeps a table of the best record so far for each key, and a queue of records. A record
// leaves the queue once it is first in line and a record 300 bases past its 5' end has been read,
// and the keys that it brought in leave with it. That moment depends on positions alone, so it can
// be worked out for every record beforehand. Keys are then independent of each other, and are
// shared out among the threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sorting/duplicate_summary.hpp"

namespace gpualign::sorting {

class DuplicateMarker {
 public:
  // Works within about `memory_bytes`, beside the keys of one window.
  DuplicateMarker(std::uint64_t memory_bytes, unsigned threads);
  ~DuplicateMarker();

  // Judges the next records in sorted order, each stored after its DuplicateKeys, and sets their
  // `marks` to 1 for a duplicate, else 0. Gives the records of earlier calls that have turned out
  // to be duplicates, numbered from the first of all. Keeps no pointer to a record.
  std::vector<std::uint64_t> mark(std::span<const char* const> sorted,
                                  std::span<std::uint8_t> marks);

  [[nodiscard]] DuplicateSummary summary() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpualign::sorting
