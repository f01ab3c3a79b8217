#include "programs/gpualign-simulate/gzip_member.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <new>
#include <stdexcept>

namespace gpualign::simulate {
namespace {

using namespace std::string_view_literals;

constexpr auto kHeader = "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv;  // deflate; no name and no time
constexpr auto kLastBlock = "\x03\0"sv;                     // an empty one
constexpr int kMemoryLevel = 8;
constexpr std::size_t kFlushBytes = 16;  // deflateBound leaves out the marker of a flush

}  // namespace

DeflatedBlock deflate_block(std::string_view text, int level) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);
  DeflatedBlock block;
  block.bytes.resize(deflateBound(&stream, text.size()) + kFlushBytes);
  block.text_bytes = stream.avail_in = text.size();
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  block.crc = crc32(0, stream.next_in, stream.avail_in);
  stream.next_out = reinterpret_cast<Bytef*>(block.bytes.data());
  stream.avail_out = block.bytes.size();
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0) {
    throw std::logic_error("a deflated block is larger than its bound");
  }
  block.bytes.resize(stream.total_out);
  return block;
}

GzipMember::GzipMember(OutputFile& output) : output_(output) {
  output_.write(kHeader);
}

void GzipMember::append(const DeflatedBlock& block) {
  output_.write(block.bytes);
  crc_ = crc32_combine(crc_, block.crc, block.text_bytes);
  text_bytes_ += block.text_bytes;
}

void GzipMember::finish() {
  std::string trailer(kLastBlock);
  for (const std::uint32_t value : {crc_, text_bytes_}) {
    for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(value >> shift);
  }
  output_.write(trailer);
}

}  // namespace gpualign::simulate
