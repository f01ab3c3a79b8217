// The questions that the search asks of the index, with rows of 64 bits for either kind.
#pragma once

#include "gpualign/aligners/bowtie2/arena.hpp"
#include "gpualign/aligners/bowtie2/packed_read.hpp"

namespace gpualign::bowtie2 {

inline constexpr u64 kUnknownOffset = ~u64{0};

struct Range {
  u64 top = 0;
  u64 size = 0;
};

// The range of a string with each letter put in front.
struct Branches {
  PerLetter<u64> tops;
  PerLetter<u64> ends;

  GPUALIGN_HD Range operator[](u32 letter) const {
    return letter == kN ? Range{} : Range{tops[letter], ends[letter] - tops[letter]};
  }
};

// The rows from `row` on of some stretch of a read have been matched, and occur at `range`.
struct Match {
  Range range;
  u32 row;
};

class TextIndex {
 public:
  GPUALIGN_HD explicit TextIndex(const IndexView& index) : index_(index) {}

  [[nodiscard]] GPUALIGN_HD u64 length() const { return index_.text_length; }
  [[nodiscard]] GPUALIGN_HD Range all_rows() const { return {0, length() + 1}; }
  [[nodiscard]] GPUALIGN_HD u32 letter(u64 offset) const { return letter_at(index_.text, offset); }
  [[nodiscard]] GPUALIGN_HD u32 word_at(u64 offset) const {
    return letters_at(index_.text, offset);
  }

  [[nodiscard]] GPUALIGN_HD Branches branches(Range range) const {
    const BwtBlock first = bwt().block_of(range.top);
    const BwtBlock last = bwt().block_of(range.top + range.size);
    return {next_rows(first, range.top), next_rows(last, range.top + range.size)};
  }

  // The range with a letter put in front.
  [[nodiscard]] GPUALIGN_HD Range branch(Range range, u32 letter) const {
    return index_.large ? branch_as<u64>(range, letter) : branch_as<u32>(range, letter);
  }

  // The letter before the suffix of a row; A before the whole text.
  [[nodiscard]] GPUALIGN_HD u32 letter_before(u64 row) const {
    return BwtView::letter_of(bwt().block_of(row), row);
  }

  // The occurrences of `count` letters, in the order of Letters.
  [[nodiscard]] GPUALIGN_HD Range find(u64 letters, u32 count) const {
    const u32 known = lesser(index_.kmer_length, count);
    Range range = look_up(static_cast<u32>(letters), known);
    letters >>= 2 * known;
    GPUALIGN_ROLLED
    for (count -= known; count > 0 && range.size > 0; --count, letters >>= 2) {
      range = branch(range, letters & 3);
    }
    return range;
  }

  // Matches on leftwards to the row `from`, or until no more than one occurrence is left.
  [[nodiscard]] GPUALIGN_HD Match narrow(const OrientedRead& read, Match match, u32 from) const {
    while (match.row > from && match.range.size > 1) {
      const u32 letter = read.letter(--match.row);
      match.range = letter == kN ? Range{} : branch(match.range, letter);
    }
    return match;
  }

  // The same, from the end of the rows from..end, of which there is at least one.
  [[nodiscard]] GPUALIGN_HD Match narrow(const OrientedRead& read, u32 from, u32 end) const {
    const u32 known = lesser(index_.kmer_length, end - from);
    const Letters last = known == 0 ? Letters{} : read.letters(end - known, known);
    const Range range = last.ns == 0 ? look_up(static_cast<u32>(last.letters), known) : Range{};
    return narrow(read, {range, end - known}, from);
  }

  // The text offset of a row's suffix. Within the text even if the index is damaged.
  [[nodiscard]] GPUALIGN_HD u64 locate(u64 row, Arena& arena) const {
    constexpr u64 kLongestWalkOnGpu = 4096;
    u64 steps = 0;
    for (; !bwt().is_sampled(row) && row != bwt().dollar_row; ++steps) {
      if (steps > (kOnGpu ? kLongestWalkOnGpu : length())) {
        if (kOnGpu) arena.overflow();
        return 0;
      }
      const BwtBlock block = bwt().block_of(row);
      const u32 letter = BwtView::letter_of(block, row);
      row = index_.large ? bwt().next_row(block, row, letter)
                         : bwt().next_row(block, static_cast<u32>(row), letter);
    }
    if (row != bwt().dollar_row) {
      steps += index_.large ? *bwt().sample_of(row) : *bwt().sample_of(static_cast<u32>(row));
    }
    return lesser(steps, length() - 1);
  }

  // The fragment that holds a text offset, and the offset's position in that reference.
  [[nodiscard]] GPUALIGN_HD Place place(u64 offset, u32 letters) const {
    return index_.fragments.place(offset, letters, false);
  }

 private:
  [[nodiscard]] GPUALIGN_HD const BwtView& bwt() const { return index_.halves[0]; }

  [[nodiscard]] GPUALIGN_HD Range look_up(u32 letters, u32 count) const {
    if (count == 0) return all_rows();
    if (index_.large) {
      const auto found = *bwt().kmer_range<u64>(letters, count);
      return {found.top, found.size()};
    }
    const auto found = *bwt().kmer_range<u32>(letters, count);
    return {found.top, found.size()};
  }

  template <typename Row>
  [[nodiscard]] GPUALIGN_HD Range branch_as(Range range, u32 letter) const {
    const auto top = static_cast<Row>(range.top);
    const auto end = static_cast<Row>(range.top + range.size);
    const BwtBlock first = bwt().block_of(top);
    const BwtBlock last = bwt().block_of(end);
    const Row next_top = bwt().next_row(first, top, letter);
    return {next_top, static_cast<Row>(bwt().next_row(last, end, letter) - next_top)};
  }

  [[nodiscard]] GPUALIGN_HD PerLetter<u64> next_rows(const BwtBlock& block, u64 row) const {
    if (index_.large) return bwt().next_rows(block, row);
    const auto rows = bwt().next_rows(block, static_cast<u32>(row));
    return {rows.a, rows.c, rows.g, rows.t};
  }

  const IndexView& index_;
};

// Reads one reference, gaps included, at positions that never fall. Gives N past its end.
class ReferenceCursor {
 public:
  GPUALIGN_HD ReferenceCursor(const IndexView& index, u32 reference, u64 position)
      : text_(index.text), next_(index.fragments.entries), reference_(reference) {
    // The last fragment that starts at or before the position, if there is one.
    for (u32 count = index.fragments.count; count > 1;) {
      const u32 half = count / 2;
      const Fragment& middle = next_[half];
      const bool is_before = middle.reference < reference ||
                             (middle.reference == reference && middle.reference_start <= position);
      if (is_before) next_ += half;
      count -= half;
    }
    if (next_->reference < reference) ++next_;
  }

  GPUALIGN_HD u32 letter(u64 position) {
    while (position >= end_) {
      if (next_->reference != reference_) return kN;
      start_ = next_->reference_start;
      text_start_ = next_->text_start;
      ++next_;
      end_ = start_ + (next_->text_start - text_start_);
    }
    return position < start_ ? kN : letter_at(text_, text_start_ + (position - start_));
  }

  // Eight letters, a byte for each.
  GPUALIGN_HD u64 eight_letters(u64 position) {
    u64 bytes = letter(position);
    if (position >= start_ && position + 8 <= end_) {
      const u32 letters = letters_at(text_, text_start_ + (position - start_));
      const auto spread = [](u32 four) {
        four = (four | four << 12) & 0x000f000f;
        return (four | four << 6) & 0x03030303;
      };
      return u64{spread(letters >> 8 & 0xff)} << 32 | spread(letters & 0xff);
    }
    GPUALIGN_ROLLED
    for (u32 i = 1; i < 8; ++i) bytes |= u64{letter(position + i)} << 8 * i;
    return bytes;
  }

 private:
  const u32* text_;
  const Fragment* next_;
  u32 reference_;
  u64 start_ = 0;
  u64 end_ = 0;
  u64 text_start_ = 0;
};

}  // namespace gpualign::bowtie2
