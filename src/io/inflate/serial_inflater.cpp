#include "io/inflate/serial_inflater.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdint>

namespace gpualign::inflate {
namespace {

// ISA-L counts in 32 bits, some of them signed.
std::uint32_t bounded(std::size_t bytes) {
  return std::min<std::size_t>(bytes, 1 << 30);
}

// ISA-L does not write to its input, though its types allow it.
std::uint8_t* library_bytes(std::string_view input) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
}

}  // namespace

SerialInflater::SerialInflater() : state_(std::make_unique<inflate_state>()) {}

SerialInflater::~SerialInflater() = default;

void SerialInflater::begin_member() {
  isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
}

void SerialInflater::resume_member(const ResumePoint& point, char first_byte) {
  begin_member();
  isal_inflate_set_dict(state_.get(), library_bytes(point.window), point.window.size());
  const unsigned bits_used = point.bit % 8;
  state_->read_in = static_cast<unsigned char>(first_byte) >> bits_used;
  state_->read_in_length = 8 - bits_used;
  state_->crc = point.checksum.crc;
  state_->total_out = point.checksum.length;
}

Outcome SerialInflater::inflate(std::string_view& input, std::span<char>& output) {
  const std::uint32_t input_bytes = bounded(input.size());
  const std::uint32_t output_bytes = bounded(output.size());
  state_->next_in = library_bytes(input);
  state_->avail_in = input_bytes;
  state_->next_out = reinterpret_cast<std::uint8_t*>(output.data());
  state_->avail_out = output_bytes;
  const int status = isal_inflate(state_.get());
  if (state_->avail_in > input_bytes || state_->avail_out > output_bytes) {
    return Outcome::kInvalidData;  // after an error the counts are not always meaningful
  }
  input.remove_prefix(input_bytes - state_->avail_in);
  output = output.subspan(output_bytes - state_->avail_out);
  if (status == ISAL_INCORRECT_CHECKSUM) return Outcome::kWrongChecksum;
  if (status != ISAL_DECOMP_OK) return Outcome::kInvalidData;
  return state_->block_state == ISAL_BLOCK_FINISH ? Outcome::kMemberEnded : Outcome::kUnfinished;
}

}  // namespace gpualign::inflate
