// Writes a parsed block as BGZF: one deflate block (RFC 1951) with its own codes, or a stored one.
#pragma once

#include "gpualign/deflate/block.hpp"
#include "gpualign/deflate/crc32.hpp"
#include "gpualign/deflate/huffman.hpp"

namespace gpualign::deflate {

// Writes into zeroed words, of which the first and the last may be shared with other writers.
class BitWriter {
 public:
  GPUALIGN_HD BitWriter(u32* words, u32 first_bit)
      : word_(words + first_bit / 32), filled_(first_bit % 32) {}

  // Up to 32 bits.
  GPUALIGN_HD void put(u32 value, u32 bits) {
    pending_ |= u64{value} << filled_;
    filled_ += bits;
    if (filled_ < 32) return;
    shared_or(*word_++, static_cast<u32>(pending_));
    pending_ >>= 32;
    filled_ -= 32;
  }
  GPUALIGN_HD void finish() {
    if (filled_ != 0) shared_or(*word_, static_cast<u32>(pending_));
  }

 private:
  u32* word_;
  u32 filled_;
  u64 pending_ = 0;
};

struct BitCounter {
  u32 total = 0;
  GPUALIGN_HD void put(u32 /*value*/, u32 bits) { total += bits; }
};

struct Symbol {
  u32 number;
  u32 extra;
  u32 extra_bits;
};

// Lengths and distances are coded as floating-point numbers are: the symbol holds the exponent
// and the first `kKeptBits` bits after the leading one.
template <u32 kKeptBits>
GPUALIGN_HD Symbol range_symbol(u32 first_number, u32 value) {
  const u32 extra_bits = floor_log2(value | 1U << kKeptBits) - kKeptBits;
  return {first_number + (extra_bits << kKeptBits) + (value >> extra_bits),
          value & ((1U << extra_bits) - 1), extra_bits};
}
GPUALIGN_HD Symbol length_symbol(u32 length) {
  return length == kLongestMatch ? Symbol{285, 0, 0} : range_symbol<2>(257, length - 3);
}
GPUALIGN_HD Symbol distance_symbol(u32 distance) {
  return range_symbol<1>(0, distance - 1);
}

// The memory that a team shares while it encodes a block. It needs no initial value.
class BlockEncoder {
 public:
  // Writes the block to `out`, which has kBlockWords, and gives its bytes. `plain` is not empty.
  template <typename Team>
  GPUALIGN_HD u32 encode(const Team& team, const Plain& plain, const Parse& parse, u32* out) {
    crc_.compute(team, plain);
    build_codes(team, plain, parse);
    place_segments(team, plain, parse);
    const u32 coded_bytes = (end_bit_ + 7) / 8 - kHeaderBytes;
    const u32 stored_bytes = kStoredHeaderBytes + plain.size;
    const u32 bytes = kHeaderBytes + lesser(coded_bytes, stored_bytes) + kTrailerBytes;
    team.for_each((bytes + 3) / 4, [&](u32 word) { out[word] = 0; });
    if (coded_bytes < stored_bytes) {
      write_coded(team, plain, parse, out);
    } else {
      write_stored(team, plain, out);
    }
    team.for_each(1, [&](u32) { write_frame(plain, bytes, out); });
    return bytes;
  }

 private:
  static constexpr u32 kHeaderBytes = 18;
  static constexpr u32 kTrailerBytes = 8;
  static constexpr u32 kStoredHeaderBytes = 5;
  static constexpr u32 kEndOfBlock = 256;
  static constexpr u32 kLiteralSymbols = 286;
  static constexpr u32 kDistanceSymbols = 30;
  static constexpr u32 kLengthSymbols = 19;
  static constexpr u32 kGroupSegments = 32;

  template <typename Team>
  GPUALIGN_HD void build_codes(const Team& team, const Plain& plain, const Parse& parse) {
    team.for_each(kLiteralSymbols, [&](u32 symbol) {
      literals_.counts[symbol] = symbol == kEndOfBlock ? 1 : 0;
      if (symbol < kDistanceSymbols) distances_.counts[symbol] = 0;
      if (symbol < kLengthSymbols) lengths_.counts[symbol] = 0;
    });
    team.for_each(plain.segments(), [&](u32 segment) {
      for_each_token(
          plain, parse, segment, [&](u32 byte) { shared_add(literals_.counts[byte], 1); },
          [&](u32 length, u32 distance) {
            shared_add(literals_.counts[length_symbol(length).number], 1);
            shared_add(distances_.counts[distance_symbol(distance).number], 1);
          });
    });
    literals_.build(team);
    distances_.build(team);
    team.for_each(1, [&](u32) { list_code_lengths(); });
    lengths_.build(team);
  }

  // The two codes' lengths as one sequence, with runs shortened.
  GPUALIGN_HD void list_code_lengths() {
    u32 literals = kLiteralSymbols;
    while (literals_.lengths[literals - 1] == 0) --literals;
    u32 distances = kDistanceSymbols;
    while (distances_.lengths[distances - 1] == 0) --distances;
    const auto length_at = [&](u32 i) -> u32 {
      return i < literals ? literals_.lengths[i] : distances_.lengths[i - literals];
    };
    u32 listed = 0;
    u32 previous = 0;
    for (u32 i = 0; i < literals + distances;) {
      const u32 length = length_at(i);
      const u32 most = lesser<u32>(length == 0          ? 138
                                   : length == previous ? 6
                                                        : 1,
                                   literals + distances - i);
      u32 run = 1;
      while (run < most && length_at(i + run) == length) ++run;
      Symbol symbol{length, 0, 0};
      if (run < 3) {
        run = 1;
      } else if (length != 0) {
        symbol = {16, run - 3, 2};
      } else {
        symbol = run < 11 ? Symbol{17, run - 3, 3} : Symbol{18, run - 11, 7};
      }
      length_list_[listed++] = symbol;
      ++lengths_.counts[symbol.number];
      previous = length;
      i += run;
    }
    listed_literals_ = literals;
    listed_distances_ = distances;
    length_list_size_ = listed;
  }

  template <typename Sink, typename Code>
  static GPUALIGN_HD void put_symbol(Sink& sink, const Code& code, const Symbol& symbol) {
    const u32 bits = code.lengths[symbol.number];
    sink.put(code.codes[symbol.number] | symbol.extra << bits, bits + symbol.extra_bits);
  }

  template <typename Sink>
  GPUALIGN_HD void put_codes(Sink& sink) const {
    constexpr u8 kOrder[kLengthSymbols] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                           11, 4,  12, 3, 13, 2, 14, 1, 15};
    sink.put(0b101, 3);  // the last block, with codes of its own
    sink.put(listed_literals_ - 257, 5);
    sink.put(listed_distances_ - 1, 5);
    sink.put(kLengthSymbols - 4, 4);
    for (const u8 symbol : kOrder) sink.put(lengths_.lengths[symbol], 3);
    for (u32 i = 0; i < length_list_size_; ++i) put_symbol(sink, lengths_, length_list_[i]);
  }

  template <typename Sink>
  GPUALIGN_HD void put_segment(Sink& sink, const Plain& plain, const Parse& parse,
                               u32 segment) const {
    if (segment == 0) put_codes(sink);
    for_each_token(
        plain, parse, segment,
        [&](u32 byte) {
          put_symbol(sink, literals_, {byte, 0, 0});
        },
        [&](u32 length, u32 distance) {
          put_symbol(sink, literals_, length_symbol(length));
          put_symbol(sink, distances_, distance_symbol(distance));
        });
    if (segment + 1 == plain.segments()) put_symbol(sink, literals_, {kEndOfBlock, 0, 0});
  }

  // A prefix sum of the segments' bits, in two levels.
  template <typename Team>
  GPUALIGN_HD void place_segments(const Team& team, const Plain& plain, const Parse& parse) {
    const u32 segments = plain.segments();
    const u32 groups = (segments + kGroupSegments - 1) / kGroupSegments;
    team.for_each(segments, [&](u32 segment) {
      BitCounter counter;
      put_segment(counter, plain, parse, segment);
      bit_in_group_[segment] = counter.total;
    });
    team.for_each(groups, [&](u32 group) {
      const u32 first = group * kGroupSegments;
      group_bit_[group] =
          sizes_to_starts(bit_in_group_ + first, lesser(kGroupSegments, segments - first), 0);
    });
    team.for_each(1,
                  [&](u32) { end_bit_ = sizes_to_starts(group_bit_, groups, 8 * kHeaderBytes); });
  }

  // Gives the end of the last.
  static GPUALIGN_HD u32 sizes_to_starts(u32* values, u32 count, u32 start) {
    for (u32 i = 0; i < count; ++i) {
      const u32 size = values[i];
      values[i] = start;
      start += size;
    }
    return start;
  }

  template <typename Team>
  GPUALIGN_HD void write_coded(const Team& team, const Plain& plain, const Parse& parse,
                               u32* out) const {
    team.for_each(plain.segments(), [&](u32 segment) {
      BitWriter writer(out, group_bit_[segment / kGroupSegments] + bit_in_group_[segment]);
      put_segment(writer, plain, parse, segment);
      writer.finish();
    });
  }

  template <typename Team>
  static GPUALIGN_HD void write_stored(const Team& team, const Plain& plain, u32* out) {
    u8* bytes = reinterpret_cast<u8*>(out) + kHeaderBytes + kStoredHeaderBytes;
    team.for_each(plain.size, [&](u32 at) { bytes[at] = static_cast<u8>(plain.byte(at)); });
    team.for_each(1, [&](u32) {
      BitWriter writer(out, 8 * kHeaderBytes);
      writer.put(0b001, 8);  // the last block, stored
      writer.put(plain.size | ~plain.size << 16, 32);
      writer.finish();
    });
  }

  GPUALIGN_HD void write_frame(const Plain& plain, u32 bytes, u32* out) const {
    BitWriter header(out, 0);
    header.put(0x04088b1f, 32);  // gzip, deflate, with an extra field
    header.put(0, 32);           // no time
    header.put(0x0006ff00, 32);  // an unknown system; 6 extra bytes
    header.put(0x00024342, 32);  // "BC", of 2 bytes
    header.put(bytes - 1, 16);
    header.finish();
    BitWriter trailer(out, 8 * (bytes - kTrailerBytes));
    trailer.put(crc_.value, 32);
    trailer.put(plain.size, 32);
    trailer.finish();
  }

  Crc32 crc_;
  HuffmanCode<kLiteralSymbols, 15> literals_;  // and match lengths
  HuffmanCode<kDistanceSymbols, 15> distances_;
  HuffmanCode<kLengthSymbols, 7> lengths_;  // of the other two codes
  Symbol length_list_[kLiteralSymbols + kDistanceSymbols];
  u32 length_list_size_;
  u32 listed_literals_;
  u32 listed_distances_;
  u32 bit_in_group_[kSegments];
  u32 group_bit_[kSegments / kGroupSegments];
  u32 end_bit_;
};

}  // namespace gpualign::deflate
