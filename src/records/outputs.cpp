#include "records/outputs.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/text.hpp"
#include "records/file_sink.hpp"
#include "records/sam_header.hpp"

namespace gpualign {

namespace {

OutputOptions as_bam(OutputOptions options) {
  options.format = OutputFormat::kBam;
  return options;
}

}  // namespace

using records::kRecordStream;
using records::kStreams;

Outputs::Outputs(const InputOptions& input, const OutputOptions& options,
                 std::span<const Reference> references, unsigned threads,
                 BlockCompressor& compressor, const MakeSink& make_sink)
    : options_(options),
      encoder_(input, make_sink ? as_bam(options) : options, references),
      paths_(records::stream_paths(input, options)),
      pair_is_one_record_(input.format == ReadFormat::kTabbed),
      name_notes_(encoder_.header_names().notes()) {
  const auto sink_for = [&](const std::string& path, bool bam) {
    return std::make_unique<records::FileSink>(
        path, bam || path.ends_with(".gz") ? &compressor : nullptr);
  };
  for (std::size_t stream = records::kAlignedStream; stream < kStreams; ++stream) {
    if (paths_[stream].empty()) continue;
    if (!options.bowtie2) {
      sinks_[stream] = sink_for(paths_[stream], false);
      continue;
    }
    const bool gzip = options.bowtie2->side_files[stream < 3 ? stream - 1 : (stream + 1) / 2].gzip;
    auto file = std::make_unique<records::FileSink>(paths_[stream], gzip ? &compressor : nullptr);
    file->open("", 1);
    sinks_[stream] = std::move(file);
  }
  ByteBuffer header;
  if (make_sink) {
    if (options.sam_header)
      records::append_header_text(header, input, options, references, encoder_.header_names());
    sinks_[kRecordStream] =
        make_sink(std::string(header.view()), encoder_.header_names(), references);
    return;
  }
  if (options.format != OutputFormat::kNative) {
    records::append_header(header, input, options, references, encoder_.header_names());
  } else if (options.reference_ids) {
    name_notes_ = 0;
  }
  auto file = sink_for(options.path, options.format == OutputFormat::kBam);
  file->open(header.view(), threads);
  sinks_[kRecordStream] = std::move(file);
}

void Outputs::copy_read(OutputPiece& piece, SideFile file, const ReadView& read,
                        const ReadView* mate2) const {
  if (file == SideFile::kOverLimit && !sinks_[records::kOverLimitStream])
    file = SideFile::kUnaligned;
  const std::size_t stream = records::kAlignedStream + 2 * static_cast<std::size_t>(file);
  if (!sinks_[stream]) return;
  piece.parts[stream].plain.append(read.record);
  piece.copied_bytes += read.record.size();
  if (mate2 == nullptr || pair_is_one_record_) return;
  piece.parts[sinks_[stream + 1] ? stream + 1 : stream].plain.append(mate2->record);
  piece.copied_bytes += mate2->record.size();
}

void Outputs::copy_read(OutputPiece& piece, Bowtie2Output::Side side, unsigned mate,
                        const ReadView& read) const {
  const std::size_t stream = records::stream_of(side);
  if (!sinks_[stream]) return;
  ByteBuffer& text = piece.parts[sinks_[stream + mate] ? stream + mate : stream].plain;
  char* const start = text.room(read.record.size());
  char* const end = std::ranges::copy_if(read.record, start, is_text_byte).out;
  text.end_at(end);
  piece.copied_bytes += end - start;
}

void Outputs::prepare(OutputPiece& piece) const {
  assert(piece.filled_bytes() == piece.size());
  for (std::size_t stream = 0; stream < kStreams; ++stream) {
    if (sinks_[stream]) sinks_[stream]->prepare(piece.parts[stream]);
  }
}

void Outputs::write(OutputPiece& piece) {
  for (std::size_t stream = 0; stream < kStreams; ++stream) {
    if (sinks_[stream]) sinks_[stream]->write(piece.parts[stream]);
  }
  name_notes_ |= std::exchange(piece.name_notes, 0);
  piece.copied_bytes = 0;
}

void Outputs::finish() {
  for (std::size_t stream = kStreams; stream-- > 0;) {
    if (!sinks_[stream]) continue;
    if (stream != kRecordStream && sinks_[stream]->bytes_written() == 0 &&
        records::holds_reads(paths_[stream])) {
      emptied_.push_back(paths_[stream]);
    }
    sinks_[stream]->finish();
  }
}

void Outputs::commit() {
  for (std::size_t stream = kStreams; stream-- > 0;) {
    if (sinks_[stream]) sinks_[stream]->commit();
  }
}

std::uint64_t Outputs::bytes_written() const {
  std::uint64_t bytes = 0;
  for (const auto& sink : sinks_) bytes += sink ? sink->bytes_written() : 0;
  return bytes;
}

std::vector<std::string> Outputs::warnings() const {
  std::vector<std::string> warnings = records::name_warnings(name_notes_);
  for (const std::string& path : emptied_) {
    warnings.push_back("the side file " + path + " gets no reads, so those that it held are gone");
  }
  return warnings;
}

}  // namespace gpualign
