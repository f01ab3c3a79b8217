#include "records/file_sink.hpp"

#include <cassert>
#include <filesystem>
#include <vector>

#include "base/system.hpp"

namespace gpualign::records {
namespace {

// The header is compressed in parts of this size, in parallel.
constexpr std::size_t kHeaderPartBytes = 16 * kBgzfPlainBytes;

// Helpers cost more processor time than they save, so they pay only where cores are to spare.
unsigned write_helpers(unsigned threads) {
  return threads < 8 ? 0 : 4;
}

}  // namespace

void FileSink::open(std::string_view header, unsigned threads) {
  file_.emplace(path_).allow_helpers(compressor_ ? 0 : write_helpers(threads));
  const auto write_header = [this](std::string_view bytes) {
    file_->write_header(bytes);
    bytes_written_ += bytes.size();
  };
  if (!compressor_) return write_header(header);
  std::vector<ByteBuffer> parts((header.size() + kHeaderPartBytes - 1) / kHeaderPartBytes);
  parallel_for(parts.size(), threads, [&](std::size_t i) {
    compressor_->compress(header.substr(i * kHeaderPartBytes, kHeaderPartBytes), parts[i]);
  });
  for (const ByteBuffer& part : parts) write_header(part.view());
}

void FileSink::prepare(Part& part) {
  if (!compressor_) return;
  compressor_->compress(part.plain.view(), part.compressed);
  part.plain.clear();
}

void FileSink::write(Part& part) {
  assert(!compressor_ || part.plain.empty());
  ByteBuffer& bytes = compressor_ ? part.compressed : part.plain;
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
  if (compressor_) write_bytes(kBgzfEndMarker);
  file_->finish();
}

void FileSink::commit() {
  if (file_) file_->commit();
}

}  // namespace gpualign::records
