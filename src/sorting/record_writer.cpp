#include "sorting/record_writer.hpp"

#include <unistd.h>

#include <utility>

namespace gpualign::sorting {
namespace {

using Format = SinkOptions::Format;

}  // namespace

RecordWriter::RecordWriter(const SinkOptions& options, const Header& header,
                           BlockCompressor& compressor)
    : options_(options), compressor_(compressor), tally_(header.references.size()) {
  check_reference_lengths(header);
  if (options.filter) filter_.emplace(*options.filter, header);
  if (options.format == Format::kNone) return;
  if (options.format != Format::kBam) text_header_.emplace(header, false);
  file_.emplace(options.path);
  if (options.sorts() && options.compresses() && !replaced_file(options.path).empty()) {
    BamIndex content(header.references);
    const std::string path = options.path + (content.needs_csi() ? ".csi" : ".bai");
    const std::string other = options.path + (content.needs_csi() ? ".bai" : ".csi");
    index_ = Index{std::move(content), path, other, OutputFile(path)};
  }
  write_header(header);
}

void RecordWriter::write_header(const Header& header) {
  ByteBuffer binary;
  if (options_.format == Format::kBam) append_bam_header(header, binary);
  ByteBuffer blocks;
  if (options_.compresses())
    compressor_.compress(binary.empty() ? header.text : binary.view(), blocks);
  const std::string_view bytes = options_.compresses() ? blocks.view() : header.text;
  if (file_) file_->write_header(bytes);
  bytes_written_ += bytes.size();
}

void RecordWriter::encode(ByteBuffer& records, std::uint64_t run_number, EncodedPart& part) {
  part.bytes.clear();
  part.index = {};
  if (filter_) filter_->apply(records);
  if (records.empty()) return;
  tally_.add(records.view());
  if (options_.on_records) options_.on_records(records.view(), run_number);

  ByteBuffer text;
  if (text_header_) {
    ByteBuffer& lines = options_.compresses() ? text : part.bytes;
    lines.reserve(records.size() * 3 / 2);
    append_sam_text(records.view(), *text_header_, lines);
  }
  if (options_.compresses()) {
    const auto sizes = compressor_.compress((text_header_ ? text : records).view(), part.bytes);
    if (index_) part.index = index_->content.summarise(records.view(), text.view(), sizes);
  }
  records.clear();
}

void RecordWriter::write(const EncodedPart& part) {
  if (index_) index_->content.add(part.index, bytes_written_);
  write_bytes(part.bytes.view());
}

void RecordWriter::write_bytes(std::string_view bytes) {
  if (file_) file_->write(bytes);
  bytes_written_ += bytes.size();
}

void RecordWriter::finish() {
  if (options_.compresses()) write_bytes(kBgzfEndMarker);
  if (file_) file_->finish();
  if (!index_) return;
  // Written last, as readers warn of an index that is older than its file.
  ByteBuffer bytes = index_->content.encode(tally_);
  if (index_->content.needs_csi()) {
    const ByteBuffer plain = std::exchange(bytes, {});
    compressor_.compress(plain.view(), bytes);
    bytes.append(kBgzfEndMarker);
  }
  index_->file.write(bytes.view());
  index_->file.finish();
}

void RecordWriter::commit() {
  if (index_) {
    index_->file.commit();
    unlink(index_->other_path.c_str());  // it describes the file that is being replaced
  }
  if (file_) file_->commit();
}

}  // namespace gpualign::sorting
