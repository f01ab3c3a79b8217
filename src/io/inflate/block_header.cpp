#include "io/inflate/block_header.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace gpualign::inflate {
namespace {

// A dynamic header gives the lengths of both codes in a third, the precode. After the prefix come
// three counts, of 5, 5 and 4 bits, and then the precode's own lengths, of 3 bits each.
constexpr unsigned kPrecodeCountOffset = kBlockPrefixBits + 5 + 5;
constexpr unsigned kPrecodeOffset = kPrecodeCountOffset + 4;
constexpr unsigned kLeastPrecodeLengths = 4;
constexpr std::array<std::uint8_t, 19> kPrecodeOrder{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};
constexpr unsigned kRepeatLast = 16;
constexpr unsigned kFewZeros = 17;
constexpr unsigned kManyZeros = 18;

// The 128ths of the code space that four precode lengths take.
constexpr std::array<std::uint16_t, 1 << 12> kPrecodeShares = [] {
  std::array<std::uint16_t, 1 << 12> shares{};
  for (unsigned lengths = 1; lengths < shares.size(); ++lengths) {
    shares[lengths] = shares[lengths / 8] + (lengths % 8 == 0 ? 0 : 128 >> (lengths % 8));
  }
  return shares;
}();

bool has_complete_precode(BitCursor block) {
  const unsigned count = kLeastPrecodeLengths + low_bits(block.peek() >> kPrecodeCountOffset, 4);
  block.bit += kPrecodeOffset;
  const std::uint64_t lengths = low_bits(block.peek(), 3 * count);
  const auto share = [&](unsigned at) { return kPrecodeShares[low_bits(lengths >> at, 12)]; };
  return share(0) + share(12) + share(24) + share(36) + share(48) == 128;
}

// Bit i is set if a block that starts at bit i is dynamic and its counts of literal and distance
// symbols are in range, which they are unless their four high bits are all set.
std::uint64_t plausible_starts(std::uint64_t bits) {
  const std::uint64_t four_ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
  return ~bits >> 1 & bits >> 2 & ~(four_ones >> 4) & ~(four_ones >> 9);
}

bool read_code_lengths(BitCursor& cursor, const HuffmanCode& precode,
                       std::span<std::uint8_t> lengths) {
  // Two codes share the lengths. Random bits soon claim more room than both have.
  constexpr unsigned kCodeSpace = 1 << HuffmanCode::kLongestCode;
  std::size_t claimed = 0;
  for (std::size_t filled = 0; filled < lengths.size();) {
    const HuffmanCode::Word word = precode.decode(cursor.peek());
    cursor.bit += word.bits;
    std::uint8_t length = 0;
    std::size_t count = 0;
    if (word.symbol < kRepeatLast) {
      length = word.symbol;
      count = 1;
    } else if (word.symbol == kRepeatLast && filled > 0) {
      length = lengths[filled - 1];
      count = 3 + cursor.take(2);
    } else if (word.symbol == kFewZeros) {
      count = 3 + cursor.take(3);
    } else if (word.symbol == kManyZeros) {
      count = 11 + cursor.take(7);
    }
    claimed += count * ((kCodeSpace >> length) % kCodeSpace);
    if (count == 0 || count > lengths.size() - filled || claimed > 2 * kCodeSpace) return false;
    while (count-- > 0) lengths[filled++] = length;
  }
  return true;
}

}  // namespace

void BlockCodes::assign_fixed() {
  std::array<std::uint8_t, HuffmanCode::kMostSymbols> lengths;
  lengths.fill(8);
  std::fill(&lengths[144], &lengths[256], 9);
  std::fill(&lengths[256], &lengths[280], 7);
  (void)literals.assign(lengths);
  lengths.fill(5);
  (void)distances.assign(std::span(lengths).first(32));
}

bool BlockCodes::read_dynamic(BitCursor& cursor) {
  const unsigned literal_count = kEndOfBlock + 1 + cursor.take(5);
  const unsigned distance_count = 1 + cursor.take(5);
  const unsigned precode_count = kLeastPrecodeLengths + cursor.take(4);
  if (literal_count > kLiteralSymbols || distance_count > kDistanceSymbols) return false;

  std::array<std::uint8_t, kPrecodeOrder.size()> precode_lengths{};
  for (unsigned i = 0; i < precode_count; ++i) precode_lengths[kPrecodeOrder[i]] = cursor.take(3);
  HuffmanCode& precode = distances;  // free until the lengths are read
  std::array<std::uint8_t, kLiteralSymbols + kDistanceSymbols> storage;
  const std::span lengths(storage.data(), literal_count + distance_count);
  return precode.assign(precode_lengths) && read_code_lengths(cursor, precode, lengths) &&
         lengths[kEndOfBlock] != 0 && distances.assign(lengths.last(distance_count)) &&
         literals.assign(lengths.first(literal_count));
}

// Three sieves, each dearer than the one before: a fifth of all places pass the first, and about
// one in a thousand the second.
bool find_dynamic_block(BitReader& reader, std::uint64_t limit_bit) {
  constexpr unsigned kStride = BitCursor::kPeekBits - kPrecodeCountOffset;
  BlockCodes codes;
  for (; reader.position() < limit_bit && reader.prepare(); reader.cursor().bit += kStride) {
    const BitCursor here = reader.cursor();
    for (std::uint64_t starts = low_bits(plausible_starts(here.peek()), kStride); starts != 0;
         starts &= starts - 1) {
      const BitCursor block{here.bytes, here.bit + std::countr_zero(starts)};
      if (!has_complete_precode(block)) continue;
      BitCursor header{block.bytes, block.bit + kBlockPrefixBits};
      if (!codes.read_dynamic(header)) continue;
      reader.cursor() = block;
      return reader.position() < limit_bit;
    }
  }
  return false;
}

}  // namespace gpualign::inflate
