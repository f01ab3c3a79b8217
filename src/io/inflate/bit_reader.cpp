#include "io/inflate/bit_reader.hpp"

#include <algorithm>

namespace gpualign::inflate {
namespace {

// Stays in the L2 cache, and makes system calls rare enough.
constexpr std::uint64_t kLoadBytes = 128 << 10;

}  // namespace

BitReader::BitReader(const StoredFile& file)
    : file_(file), buffer_(std::min(kLoadBytes, file.size) + kMarginBytes) {
  cursor_.bytes = buffer_.data();
}

void BitReader::seek(std::uint64_t bit) {
  if (bit < 8 * first_byte_) {
    first_byte_ = 0;
    safe_end_ = 0;
  }
  cursor_.bit = bit - 8 * first_byte_;
}

bool BitReader::prepare() {
  if (cursor_.bit < safe_end_) return true;
  if (position() >= 8 * file_.size) return false;
  first_byte_ += cursor_.bit / 8;
  cursor_.bit %= 8;
  safe_end_ = 0;  // in case the read throws
  loaded_bytes_ = std::min(kLoadBytes, file_.size - first_byte_);
  file_.read_at(first_byte_, {buffer_.data(), loaded_bytes_});
  std::fill_n(buffer_.data() + loaded_bytes_, kMarginBytes, 0);
  const bool holds_the_end = first_byte_ + loaded_bytes_ == file_.size;
  safe_end_ = 8 * (holds_the_end ? loaded_bytes_ : loaded_bytes_ - kMarginBytes);
  return true;
}

std::string_view BitReader::prepare_bytes() {
  if (!prepare()) return {};
  return std::string_view(buffer_.data(), loaded_bytes_).substr(cursor_.bit / 8);
}

}  // namespace gpualign::inflate
