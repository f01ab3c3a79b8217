// Reads a file as DEFLATE packs it: from each byte's lowest bit up.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace gpualign::inflate {

struct StoredFile {
  std::uint64_t size = 0;
  // Fills the span from an offset, within `size`, or throws. Many threads call it at once.
  std::function<void(std::uint64_t, std::span<char>)> read_at;
};

[[nodiscard]] constexpr std::uint64_t low_bits(std::uint64_t bits, unsigned count) {
  return bits & ((std::uint64_t{1} << count) - 1);
}

// A place in loaded bytes. Small, so that a hot loop can keep a copy in registers.
struct BitCursor {
  static_assert(std::endian::native == std::endian::little);
  static constexpr unsigned kPeekBits = 57;

  const char* bytes = nullptr;
  std::size_t bit = 0;

  // At least kPeekBits are valid.
  [[nodiscard]] std::uint64_t peek() const {
    std::uint64_t word;
    std::memcpy(&word, bytes + bit / 8, sizeof word);
    return word >> (bit % 8);
  }
  [[nodiscard]] unsigned take(unsigned count) {
    const unsigned value = low_bits(peek(), count);
    bit += count;
    return value;
  }
};

// Slides a buffer along the file. Bounds are checked once in a while, by `prepare`, not per read.
class BitReader {
 public:
  // More than any block header takes.
  static constexpr std::size_t kMarginBytes = 4096;

  explicit BitReader(const StoredFile& file);

  [[nodiscard]] std::uint64_t position() const { return 8 * first_byte_ + cursor_.bit; }
  [[nodiscard]] bool overran() const { return position() > 8 * file_.size; }
  void seek(std::uint64_t bit);
  void skip_to_byte_boundary() { cursor_.bit += -cursor_.bit % 8; }

  // False at or past the end of the file. Otherwise kMarginBytes can be read at the cursor for as
  // long as it is below `safe_end`; those past the end of the file are zeros.
  [[nodiscard]] bool prepare();
  [[nodiscard]] BitCursor& cursor() { return cursor_; }
  [[nodiscard]] std::size_t safe_end() const { return safe_end_; }

  // The file's loaded bytes from the cursor on, which is at a byte boundary. Empty at the end.
  [[nodiscard]] std::string_view prepare_bytes();

 private:
  const StoredFile& file_;
  std::vector<char> buffer_;
  std::uint64_t first_byte_ = 0;  // of the buffer in the file
  std::size_t loaded_bytes_ = 0;
  std::size_t safe_end_ = 0;
  BitCursor cursor_;
};

}  // namespace gpualign::inflate
