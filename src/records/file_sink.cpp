#include "records/file_sink.hpp"

#include <htslib/bgzf.h>

#include <cassert>
#include <filesystem>
#include <new>
#include <vector>

#include "base/system.hpp"

namespace gpualign::records {
namespace {

// The header is compressed in parts of this size, in parallel.
constexpr std::size_t kHeaderPartBytes = 16 * BGZF_BLOCK_SIZE;

// Readers look for these very bytes, which compressing nothing does not give at every level.
constexpr std::string_view kEndBlock(
    "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0", 28);

void append_bgzf_block(ByteBuffer& out, std::string_view plain, int level) {
  std::size_t size = BGZF_MAX_BLOCK_SIZE;
  char* const block = out.room(size);
  // A block always fits, so only an allocation can fail.
  if (bgzf_compress(block, &size, plain.data(), plain.size(), level) != 0) throw std::bad_alloc();
  out.end_at(block + size);
}

void append_bgzf(ByteBuffer& out, std::string_view plain, int level) {
  for (std::size_t at = 0; at < plain.size(); at += BGZF_BLOCK_SIZE) {
    append_bgzf_block(out, plain.substr(at, BGZF_BLOCK_SIZE), level);
  }
}

// Helpers cost more processor time than they save, so they pay only where cores are to spare.
unsigned write_helpers(unsigned threads) {
  return threads < 8 ? 0 : 4;
}

}  // namespace

void FileSink::open(std::string_view header, unsigned threads) {
  file_.emplace(path_).allow_helpers(compressed_ ? 0 : write_helpers(threads));
  if (!compressed_) return write_bytes(header);
  std::vector<ByteBuffer> parts((header.size() + kHeaderPartBytes - 1) / kHeaderPartBytes);
  parallel_for(parts.size(), threads, [&](std::size_t i) {
    append_bgzf(parts[i], header.substr(i * kHeaderPartBytes, kHeaderPartBytes), level_);
  });
  for (const ByteBuffer& part : parts) write_bytes(part.view());
}

void FileSink::prepare(Part& part) {
  if (!compressed_) return;
  append_bgzf(part.compressed, part.plain.view(), level_);
  part.plain.clear();
}

void FileSink::write(Part& part) {
  assert(!compressed_ || part.plain.empty());
  ByteBuffer& bytes = compressed_ ? part.compressed : part.plain;
  write_bytes(bytes.view());
  bytes.clear();
}

void FileSink::write_bytes(std::string_view bytes) {
  if (bytes.empty()) return;
  if (!file_) file_.emplace(path_);
  file_->write(bytes);
  bytes_written_ += bytes.size();
}

void FileSink::finish() {
  // An earlier run's file must not pass for this one's.
  std::error_code absent;
  if (!file_ && std::filesystem::is_regular_file(path_, absent)) file_.emplace(path_);
  if (!file_) return;
  if (compressed_) write_bytes(kEndBlock);
  file_->finish();
}

void FileSink::commit() {
  if (file_) file_->commit();
}

}  // namespace gpualign::records
