#include "sorting/record_sink.hpp"

#include <utility>

#include "sorting/duplicate_keys.hpp"

namespace gpualign::sorting {
namespace {

Header final_header(Header header, const SinkOptions& options) {
  const bool wanted = !header.text.empty() || options.format == SinkOptions::Format::kBam;
  if (options.sorts() && wanted) header.text = sorted_header_text(header.text);
  return header;
}

}  // namespace

std::size_t PreparedPiece::size() const {
  std::size_t bytes = edges_.head.size() + encoded_.bytes.size();
  for (const Chunk& chunk : chunks_) bytes += chunk.bytes.size();
  return bytes;
}

RecordSink::RecordSink(SinkOptions options, Header header, BlockCompressor& compressor,
                       KeySorter& key_sorter)
    : options_(std::move(options)),
      header_(final_header(std::move(header), options_)),
      plan_(options_.memory_bytes, options_.threads, header_.references.size(),
            options_.marks() ? sizeof(DuplicateKeys) : 0),
      writer_(options_, header_, compressor),
      fixer_(header_.references) {
  if (options_.sorts()) sorter_.emplace(plan_, key_sorter, options_.temporary_folder);
}

void RecordSink::prepare(ByteBuffer& records, std::uint64_t number, PreparedPiece& piece) {
  if (!sorter_) return writer_.encode(records, number, piece.encoded_);
  if (!options_.marks()) {
    const std::size_t capacity = records.capacity();
    piece.chunks_ = sorter_->make_chunks(records);
    records.reserve(capacity);  // so that the next piece need not grow by steps
    return;
  }
  ByteBuffer fixed;
  piece.edges_ = fixer_.fix_body(records.view(), fixed);
  piece.chunks_ = sorter_->make_chunks(fixed);
  records.clear();
}

void RecordSink::write(PreparedPiece& piece) {
  if (!sorter_) {
    writer_.write(piece.encoded_);
    piece.encoded_.bytes.clear();
    return;
  }
  if (options_.marks()) {
    fixer_.fix_edges(std::exchange(piece.edges_, {}), fixed_edges_);
    sorter_->add(sorter_->make_chunks(fixed_edges_));
  }
  sorter_->add(std::exchange(piece.chunks_, {}));
}

void RecordSink::finish() {
  if (sorter_) {
    fixer_.finish(fixed_edges_);
    sorter_->add(sorter_->make_chunks(fixed_edges_));
    stats_ = write_sorted(*sorter_, plan_, options_, writer_);
  }
  writer_.finish();
}

}  // namespace gpualign::sorting
