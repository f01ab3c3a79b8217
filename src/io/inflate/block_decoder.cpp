#include "io/inflate/block_decoder.hpp"

#include <algorithm>
#include <cstring>

namespace gpualign::inflate {
namespace {

constexpr std::size_t kBurstCells = 16;
using Burst [[gnu::vector_size(kBurstCells * sizeof(Cell))]] = Cell;

// The two may overlap: all is read before anything is written.
[[gnu::always_inline]] inline void copy_burst(Cell* to, const Cell* from) {
  Burst burst;
  std::memcpy(&burst, from, sizeof burst);
  std::memcpy(to, &burst, sizeof burst);
}

// Writes up to kBurstCells more than `length`.
[[gnu::always_inline]] inline void copy_match(Cell* to, std::size_t distance, std::size_t length) {
  const Cell* const end = to + length;
  if (distance == 1) {
    const Burst run = Burst{} + to[-1];
    for (; to < end; to += kBurstCells) std::memcpy(to, &run, sizeof run);
    return;
  }
  for (; to < end; to += std::min(distance, kBurstCells)) copy_burst(to, to - distance);
}

bool copy_stored(BitReader& reader, CellOutput& output) {
  reader.skip_to_byte_boundary();
  std::size_t length = reader.cursor().take(16);
  if ((length ^ reader.cursor().take(16)) != 0xffff) return false;
  if (length > static_cast<std::size_t>(output.limit - output.next)) return false;
  while (length > 0) {
    const std::string_view bytes = reader.prepare_bytes().substr(0, length);
    if (bytes.empty()) return false;
    for (const char byte : bytes) *output.next++ = static_cast<unsigned char>(byte);
    reader.cursor().bit += 8 * bytes.size();
    length -= bytes.size();
  }
  return !reader.overran();
}

enum class Progress { kMore, kBlockEnded, kInvalid };

// Takes any symbol, and checks everything.
[[gnu::always_inline]] inline Progress decode_symbol(const BlockCodes& codes, BitCursor& cursor,
                                                     CellOutput& output) {
  std::uint64_t bits = cursor.peek();  // enough for the longest match, of 48
  const auto take = [&](unsigned count) {
    const unsigned value = low_bits(bits, count);
    bits >>= count;
    cursor.bit += count;
    return value;
  };
  const HuffmanCode::Word word = codes.literals.decode(bits);
  take(word.bits);
  if (word.symbol < kEndOfBlock) {
    *output.next++ = word.symbol;
    return Progress::kMore;
  }
  if (word.symbol == kEndOfBlock) return Progress::kBlockEnded;
  if (word.symbol >= kLiteralSymbols) return Progress::kInvalid;
  const ValueRange lengths = length_range(word.symbol);
  const unsigned length = lengths.least + take(lengths.extra_bits);

  const HuffmanCode::Word distance_word = codes.distances.decode(bits);
  take(distance_word.bits);
  if (distance_word.symbol >= kDistanceSymbols) return Progress::kInvalid;
  const ValueRange distances = distance_range(distance_word.symbol);
  const unsigned distance = distances.least + take(distances.extra_bits);
  if (distance > output.next - output.history) return Progress::kInvalid;
  copy_match(output.next, distance, length);
  output.next += length;
  return Progress::kMore;
}

// The hot loop. It needs a whole window of history, and returns at whatever the table lacks.
[[gnu::always_inline]] inline void run_steps(const StepTable& steps, BitCursor& cursor,
                                             std::size_t safe_end, CellOutput& output) {
  std::uint64_t bits = cursor.peek();
  while (cursor.bit < safe_end && output.next < output.limit) {
    // What the last round left of `bits` is enough for this look-up, which so overlaps the peek.
    const Step& step = steps[bits];
    const std::size_t step_bits = step.bits;
    if (step_bits == 0) [[unlikely]]
      return;
    bits = cursor.peek();
    const std::size_t distance =
        step.least_distance + (low_bits(bits, step_bits) >> step.word_bits);
    Cell* const match = output.next + step.literal_count;
    Cell* const end = match + step.match_length;
    std::uint32_t literals;
    std::memcpy(&literals, &step, sizeof literals);
    literals &= 0x00ff00ff;
    std::memcpy(output.next, &literals, sizeof literals);
#pragma GCC unroll 2
    for (std::size_t i = 0; i < Step::kLongestMatch; i += kBurstCells) {
      copy_burst(match + i, match + i - distance);
    }
    output.next = end;
    bits >>= step_bits;
    cursor.bit += step_bits;
  }
}

}  // namespace

[[gnu::always_inline]] inline bool BlockDecoder::decode_symbols(BitReader& reader,
                                                                CellOutput& output) const {
  CellOutput cells = output;  // a copy, like the cursor, can stay in registers
  Progress progress = Progress::kMore;
  while (progress == Progress::kMore && reader.prepare()) {
    BitCursor cursor = reader.cursor();
    const std::size_t safe_end = reader.safe_end();
    while (progress == Progress::kMore && cursor.bit < safe_end) {
      if (cells.next - cells.history >= std::ptrdiff_t{kWindowBytes}) {
        run_steps(steps_, cursor, safe_end, cells);
      }
      if (cells.next >= cells.limit) return false;
      progress = decode_symbol(codes_, cursor, cells);
    }
    reader.cursor() = cursor;
  }
  output = cells;
  return progress == Progress::kBlockEnded && !reader.overran();
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2")]] bool BlockDecoder::decode_symbols_with_avx2(
    BitReader& reader, CellOutput& output) const {
  return decode_symbols(reader, output);
}
#endif

bool BlockDecoder::decode(BitReader& reader, CellOutput& output) {
  if (!reader.prepare()) return false;
  const BlockType type = block_type(reader.cursor().take(kBlockPrefixBits));
  if (type == BlockType::kReserved) return false;
  if (type == BlockType::kStored) return copy_stored(reader, output);
  if (type == BlockType::kDynamic || !codes_are_fixed_) {
    codes_are_fixed_ = type == BlockType::kFixed;
    if (codes_are_fixed_) {
      codes_.assign_fixed();
    } else if (!codes_.read_dynamic(reader.cursor())) {
      return false;
    }
    steps_.assign(codes_);
  }
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return decode_symbols_with_avx2(reader, output);
  }
#endif
  return decode_symbols(reader, output);
}

}  // namespace gpualign::inflate
