#include <htslib/bgzf.h>

#include <filesystem>
#include <new>
#include <optional>
#include <stdexcept>

#include "gpualign/output.hpp"
#include "gpualign/output_file.hpp"
#include "gpualign/system.hpp"
#include "output/formatter.hpp"
#include "output/paths.hpp"

namespace gpualign {
namespace {

using output::holds_reads;
using output::kRecordStream;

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

std::size_t side_stream(ReadFate fate, bool has_over_limit_file) {
  if (fate == ReadFate::kAligned) return output::kAlignedStream;
  return fate != ReadFate::kUnaligned && has_over_limit_file ? output::kOverLimitStream
                                                             : output::kUnalignedStream;
}

}  // namespace

struct AlignmentOutput::State {
  // Fixed by the constructor, and read by the workers.
  std::unique_ptr<const output::Formatter> formatter;
  std::array<std::string, OutputPiece::kStreams> paths;
  std::array<bool, OutputPiece::kStreams> compressed{};
  int compression_level = 0;
  bool pair_is_one_record = false;  // --12

  // The writer's, on cache lines of their own.
  alignas(64) std::array<std::optional<OutputFile>, OutputPiece::kStreams> files;
  std::uint64_t bytes_written = 0;
  output::NameNotes name_notes = 0;
  std::vector<std::string> emptied;  // side files

  OutputFile& file(std::size_t stream) {
    if (!files[stream]) files[stream].emplace(paths[stream]);
    return *files[stream];
  }

  // As in Bowtie, a side file is opened only when it gets its first read.
  void write(std::size_t stream, std::string_view bytes) {
    if (bytes.empty()) return;
    file(stream).write(bytes);
    bytes_written += bytes.size();
  }

  void write_header(std::string_view header, unsigned threads) {
    if (!compressed[kRecordStream]) return write(kRecordStream, header);
    std::vector<ByteBuffer> parts((header.size() + kHeaderPartBytes - 1) / kHeaderPartBytes);
    parallel_for(parts.size(), threads, [&](std::size_t i) {
      append_bgzf(parts[i], header.substr(i * kHeaderPartBytes, kHeaderPartBytes),
                  compression_level);
    });
    for (const ByteBuffer& part : parts) write(kRecordStream, part.view());
  }
};

AlignmentOutput::AlignmentOutput(const AlignOptions& options, std::span<const Reference> references)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.formatter = options.output.format == OutputFormat::kNative
                        ? output::make_native_formatter(options.output, references)
                        : output::make_sam_formatter(options, references);
  state.paths = output::stream_paths(options);
  for (std::size_t stream = 0; stream < OutputPiece::kStreams; ++stream) {
    state.compressed[stream] = state.paths[stream].ends_with(".gz");
  }
  if (options.output.format == OutputFormat::kBam) state.compressed[kRecordStream] = true;
  state.compression_level = options.output.compression_level;
  state.pair_is_one_record = options.input.format == ReadFormat::kTabbed;

  ByteBuffer header;
  state.formatter->add_header({header, state.name_notes}, references);
  state.file(kRecordStream)
      .allow_helpers(state.compressed[kRecordStream] ? 0 : write_helpers(options.threads));
  state.write_header(header.view(), options.threads);
}

AlignmentOutput::~AlignmentOutput() = default;

void AlignmentOutput::add_alignment(OutputPiece& piece, const ReadView& read,
                                    const Alignment& alignment, const HitOrdinal& ordinal) const {
  state_->formatter->add_single({piece.streams_[kRecordStream].plain, piece.name_notes_},
                                {read, alignment}, ordinal);
}

void AlignmentOutput::add_pair(OutputPiece& piece, const ReadView& mate1, const ReadView& mate2,
                               const Alignment& upstream, const Alignment& downstream,
                               const HitOrdinal& ordinal) const {
  const auto placed = [&](const Alignment& alignment) {
    return output::PlacedRead{alignment.mate == 0 ? mate1 : mate2, alignment};
  };
  state_->formatter->add_pair({piece.streams_[kRecordStream].plain, piece.name_notes_},
                              placed(upstream), placed(downstream), ordinal);
}

void AlignmentOutput::end_read(OutputPiece& piece, const ReadView& read, const ReadView* mate2,
                               ReadFate fate) const {
  const State& state = *state_;
  if (fate == ReadFate::kUnaligned || fate == ReadFate::kSuppressed) {
    state.formatter->add_unplaced({piece.streams_[kRecordStream].plain, piece.name_notes_}, read,
                                  mate2, fate == ReadFate::kSuppressed);
  }
  const std::size_t stream = side_stream(fate, !state.paths[output::kOverLimitStream].empty());
  if (state.paths[stream].empty()) return;
  piece.streams_[stream].plain.append(read.record);
  if (mate2 == nullptr || state.pair_is_one_record) return;
  piece.streams_[state.paths[stream + 1].empty() ? stream : stream + 1].plain.append(mate2->record);
}

void AlignmentOutput::seal(OutputPiece& piece) const {
  for (std::size_t stream = 0; stream < OutputPiece::kStreams; ++stream) {
    if (!state_->compressed[stream]) continue;
    auto& [plain, compressed] = piece.streams_[stream];
    append_bgzf(compressed, plain.view(), state_->compression_level);
    plain.clear();
  }
}

void AlignmentOutput::write(const OutputPiece& piece) {
  for (std::size_t stream = 0; stream < OutputPiece::kStreams; ++stream) {
    const auto& [plain, compressed] = piece.streams_[stream];
    if (state_->compressed[stream] && !plain.empty()) {
      throw std::logic_error("a piece of output was written before it was sealed");
    }
    state_->write(stream, state_->compressed[stream] ? compressed.view() : plain.view());
  }
  state_->name_notes |= piece.name_notes_;
}

void AlignmentOutput::commit() {
  State& state = *state_;
  std::vector<OutputFile*> finished;
  for (std::size_t stream = OutputPiece::kStreams; stream-- > 0;) {
    // An earlier run's side file must not pass for this one's.
    std::error_code ignored;
    if (!state.files[stream] && !std::filesystem::is_regular_file(state.paths[stream], ignored)) {
      continue;
    }
    if (!state.files[stream] && holds_reads(state.paths[stream]))
      state.emptied.push_back(state.paths[stream]);
    if (state.compressed[stream]) state.write(stream, kEndBlock);
    finished.push_back(&state.file(stream));
    finished.back()->finish();
  }
  for (OutputFile* file : finished) file->commit();
}

std::uint64_t AlignmentOutput::bytes_written() const {
  return state_->bytes_written;
}

std::vector<std::string> AlignmentOutput::warnings() const {
  std::vector<std::string> warnings = output::name_warnings(state_->name_notes);
  for (const std::string& path : state_->emptied) {
    warnings.push_back("the side file " + path + " gets no reads, so those that it held are gone");
  }
  return warnings;
}

}  // namespace gpualign
