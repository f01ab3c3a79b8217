// Turns the BWT of a .1 file into the search's blocks, checking every stored count on the way.
// Blocks that pass form a one-to-one map of rows, so no walk over them leaves the table.
#pragma once

#include <array>
#include <span>

#include "gpualign/index/index_view.hpp"
#include "index/index_files.hpp"

namespace gpualign {

class BwtReader {
 public:
  using Rows = std::array<std::uint64_t, 4>;

  BwtReader(const IndexHalf& half, IndexLayout layout) : half_(half), layout_(layout) {}

  // Enough for row text_length + 1, the end of the widest range.
  [[nodiscard]] std::uint64_t block_count() const {
    return (half_.text_length + 1) / BwtBlock::kRows + 1;
  }

  // Gives the first block's next_rows in full.
  Rows read_blocks(std::uint64_t first_block, std::span<BwtBlock> blocks) const;

  // One row straight from the file: slow, for spot checks.
  struct RowFacts {
    Rows next_rows;
    unsigned letter;
  };
  [[nodiscard]] RowFacts read_row(std::uint64_t row) const;

 private:
  const IndexHalf& half_;
  IndexLayout layout_;
};

}  // namespace gpualign
