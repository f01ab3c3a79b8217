#include "index/bwt_reader.hpp"

#include <algorithm>
#include <cstring>

#include "base/byte_buffer.hpp"
#include "base/popcount_dispatch.hpp"

namespace gpualign {
namespace {

using Rows = BwtReader::Rows;

constexpr u32 kWordRows = 32;
constexpr u32 kMaxGroupWords = IndexLayout{.large = true}.group_rows() / kWordRows;

// A group with its letters in row order, 32 to a word, and split into low and high bits.
struct Group {
  std::array<u32, kMaxGroupWords> low_bits;
  std::array<u32, kMaxGroupWords> high_bits;
  Rows counts;  // as stored
};

u64 load(const char* bytes, unsigned count) {
  u32 halves[2] = {};
  std::memcpy(halves, bytes, 4);
  if (count == 8) std::memcpy(halves + 1, bytes + 4, 4);
  return u64{halves[1]} << 32 | halves[0];
}

// Moves even bits to the low half and odd bits to the high half, each in order.
u64 unzip(u64 bits) {
  const auto exchange = [&](u64 mask, unsigned shift) {
    const u64 moved = (bits ^ bits >> shift) & mask;
    bits ^= moved | moved << shift;
  };
  exchange(0x2222222222222222, 1);
  exchange(0x0c0c0c0c0c0c0c0c, 2);
  exchange(0x00f000f000f000f0, 4);
  exchange(0x0000ff000000ff00, 8);
  exchange(0x00000000ffff0000, 16);
  return bits;
}

void decode_group(const char* bytes, IndexLayout layout, Group& group) {
  const u32 side_words = layout.side_rows() / kWordRows;
  const unsigned word_bytes = layout.word_bytes();
  u32 next = 0;
  const auto put = [&](u64 letters) {
    const u64 planes = unzip(letters);
    group.low_bits[next] = static_cast<u32>(planes);
    group.high_bits[next++] = static_cast<u32>(planes >> 32);
  };
  const char* forward_side = bytes;
  if (!layout.bowtie2) {
    for (u32 word = side_words; word-- > 0;) {
      const u64 letters = load(bytes + 8 * word, 8);
      put(u64{reverse_letters(static_cast<u32>(letters))} << 32 |
          reverse_letters(static_cast<u32>(letters >> 32)));
    }
    forward_side += layout.side_bytes();
  }
  for (u32 word = 0; word < side_words; ++word) put(load(forward_side + 8 * word, 8));
  // Either way, A and C follow the first side's letters, and G and T end the group.
  const char* a_and_c = bytes + 8 * side_words;
  const char* g_and_t = bytes + layout.group_bytes() - 2 * word_bytes;
  group.counts = {load(a_and_c, word_bytes), load(a_and_c + word_bytes, word_bytes),
                  load(g_and_t, word_bytes), load(g_and_t + word_bytes, word_bytes)};
}

// Adds the letters of the first `rows` of those that start at `first_row`.
void count_letters(Rows& counts, u64 low_bits, u64 high_bits, u32 rows, u64 first_row,
                   u64 dollar_row) {
  const u64 mask = rows == 64 ? ~u64{0} : (u64{1} << rows) - 1;
  const u32 c_or_t = popcount(low_bits & mask);
  const u32 g_or_t = popcount(high_bits & mask);
  const u32 t = popcount(low_bits & high_bits & mask);
  counts[0] += rows - c_or_t - g_or_t + t - (dollar_row - first_row < rows ? 1 : 0);
  counts[1] += c_or_t - t;
  counts[2] += g_or_t - t;
  counts[3] += t;
}

// Walks a run of groups, keeping count of where each letter maps to.
class GroupConverter {
 public:
  GroupConverter(const IndexHalf& half, IndexLayout layout, u64 first_block,
                 std::span<BwtBlock> blocks)
      : half_(half),
        layout_(layout),
        counted_words_(layout.bowtie2 ? 0 : layout.side_rows() / kWordRows),
        first_block_(first_block),
        blocks_(blocks) {}

  Rows convert(const char* bytes, u64 first_group, u64 groups) {
    row_ = first_group * layout_.group_rows();
    for (u64 i = 0; i < groups; ++i) {
      decode_group(bytes + i * layout_.group_bytes(), layout_, group_);
      if (i == 0) start_counts();
      convert_group();
    }
    if (row_ == half_.text_length + 1) put_block(0, 0);  // the rows fill the last group exactly
    return first_next_rows_;
  }

 private:
  // The file's first group starts from nothing. Any other is believed here, and checked by the
  // run that ends with it.
  void start_counts() {
    std::copy_n(half_.first_rows.begin(), 4, next_rows_.begin());
    if (row_ == 0) return;
    Rows before{};
    for (u32 word = 0; word < counted_words_; ++word) {
      count_letters(before, group_.low_bits[word], group_.high_bits[word], kWordRows,
                    row_ + word * kWordRows, half_.dollar_row);
    }
    for (u32 letter = 0; letter < 4; ++letter) {
      next_rows_[letter] += group_.counts[letter] - before[letter];
    }
  }

  void convert_group() {
    for (u32 word = 0; word < layout_.group_rows() / kWordRows; word += 2) {
      const u64 low_bits = u64{group_.low_bits[word + 1]} << 32 | group_.low_bits[word];
      const u64 high_bits = u64{group_.high_bits[word + 1]} << 32 | group_.high_bits[word];
      if (word / 2 == counted_words_ / 2) {
        check_counts(group_.counts, counted_words_ % 2 * kWordRows, low_bits, high_bits);
      }
      put_block(low_bits, high_bits);
      count_letters(next_rows_, low_bits, high_bits, BwtBlock::kRows, row_, half_.dollar_row);
      row_ += BwtBlock::kRows;
    }
  }

  void put_block(u64 low_bits, u64 high_bits) {
    const u64 dollar = half_.dollar_row - row_;
    if (dollar < BwtBlock::kRows && ((low_bits | high_bits) >> dollar & 1) != 0) refuse();
    if (const u64 rows_left = half_.text_length + 1 - row_; rows_left < BwtBlock::kRows) {
      const auto& first = half_.first_rows;
      check_counts({first[1], first[2] - first[1], first[3] - first[2], first[4] - first[3]},
                   static_cast<u32>(rows_left), low_bits, high_bits);
    }
    const u64 index = row_ / BwtBlock::kRows - first_block_;
    if (index >= blocks_.size()) return;
    if (index == 0) first_next_rows_ = next_rows_;
    blocks_[index] = {{static_cast<u32>(next_rows_[0]), static_cast<u32>(next_rows_[1]),
                       static_cast<u32>(next_rows_[2]), static_cast<u32>(next_rows_[3])},
                      low_bits,
                      high_bits};
  }

  void check_counts(const Rows& expected, u32 rows, u64 low_bits, u64 high_bits) const {
    Rows next_rows = next_rows_;
    count_letters(next_rows, low_bits, high_bits, rows, row_, half_.dollar_row);
    u64 difference = 0;
    for (u32 letter = 0; letter < 4; ++letter) {
      difference |= next_rows[letter] - half_.first_rows[letter] - expected[letter];
    }
    if (difference != 0) refuse();
  }

  [[noreturn]] __attribute__((noinline)) void refuse() const {
    half_.bwt_file.refuse("is damaged: its BWT and its counts disagree near row " +
                          std::to_string(row_));
  }

  const IndexHalf& half_;
  IndexLayout layout_;
  u32 counted_words_;  // how many of a group's words its stored counts include
  u64 first_block_;
  std::span<BwtBlock> blocks_;
  Group group_{};
  u64 row_ = 0;
  Rows next_rows_{};
  Rows first_next_rows_{};
};

}  // namespace

Rows BwtReader::read_blocks(u64 first_block, std::span<BwtBlock> blocks) const {
  const u64 group_blocks = layout_.group_rows() / BwtBlock::kRows;
  const u64 last_in_file = layout_.group_count(half_.text_length) - 1;
  const u64 first_group = std::min(first_block / group_blocks, last_in_file);
  // The group after the blocks is read too, which chains this run's counts to the next one's.
  const u64 groups =
      std::min((first_block + blocks.size()) / group_blocks, last_in_file) + 1 - first_group;
  const std::size_t size = groups * layout_.group_bytes();
  std::array<char, 2 * IndexLayout{.large = true}.group_bytes()> few;  // enough for read_row
  ByteBuffer many;
  char* const bytes = size <= few.size() ? few.data() : many.room(size);
  half_.bwt_file.read(half_.bwt_offset + first_group * layout_.group_bytes(), bytes, size);
  return with_fast_popcount([&] {
    return GroupConverter(half_, layout_, first_block, blocks).convert(bytes, first_group, groups);
  });
}

BwtReader::RowFacts BwtReader::read_row(u64 row) const {
  BwtBlock block{};
  Rows next_rows = read_blocks(row / BwtBlock::kRows, {&block, 1});
  const auto before = static_cast<u32>(row % BwtBlock::kRows);
  count_letters(next_rows, block.low_bits, block.high_bits, before, row - before, half_.dollar_row);
  return {next_rows, BwtView::letter_of(block, row)};
}

}  // namespace gpualign
