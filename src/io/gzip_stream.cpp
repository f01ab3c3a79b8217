#include "io/gzip_stream.hpp"

#include <functional>
#include <optional>
#include <utility>

#include "io/codec_stream.hpp"
#include "io/inflate/gzip_header.hpp"
#include "io/inflate/serial_inflater.hpp"
#include "io/piece_stream.hpp"

namespace gpualign::stream {
namespace {

using inflate::GzipHeader;

constexpr std::size_t kMostBgzfContentBytes = 64 << 10;

GzipHeader peek_header(InputFile& file) {
  for (;;) {
    const GzipHeader header = inflate::parse_gzip_header(file.buffered());
    if (header.status != GzipHeader::Status::kIncomplete || !file.fetch()) return header;
  }
}

// A BGZF writer that dies leaves whole blocks, so only the empty block that closes a file tells a
// whole one from a cut one. But bcl2fastq2 never writes that block.
struct BgzfEnding {
  bool file_is_bgzf = false;
  bool latest_block_has_content = false;
};

class GzipCodec final : public Codec {
 public:
  explicit GzipCodec(BgzfEnding ending) : ending_(ending) {}

  void begin_member(InputFile& file) override {
    const GzipHeader header = peek_header(file);
    if (header.status == GzipHeader::Status::kIncomplete) throw cut_error(file, Format::kGzip);
    if (header.status == GzipHeader::Status::kInvalid) throw file.error("corrupt gzip header");
    file.consume(header.bytes);
    inflater_.begin_member();
    member_is_bgzf_ = header.bgzf_block_bytes > 0;
    ending_.latest_block_has_content = false;
  }

  void resume_member(InputFile& file, const inflate::ResumePoint& point) {
    file.seek(point.bit / 8);
    if (!file.fetch()) throw cut_error(file, Format::kGzip);
    inflater_.resume_member(point, file.buffered().front());
    file.consume(1);
  }

  Outcome decode(std::string_view& input, std::span<char>& output) override {
    const std::size_t room = output.size();
    const Outcome outcome = inflater_.inflate(input, output);
    if (member_is_bgzf_ && output.size() < room) ending_.latest_block_has_content = true;
    return outcome;
  }

  void check_end(InputFile& file) const override {
    if (ending_.file_is_bgzf && ending_.latest_block_has_content) {
      file.warn(
          "its BGZF data has no end-of-file block; bcl2fastq2 writes none, but any other such file "
          "may be cut short");
    }
  }

 private:
  inflate::SerialInflater inflater_;
  BgzfEnding ending_;
  bool member_is_bgzf_ = false;
};

struct BgzfBlock {
  std::size_t stored_bytes = 0;  // 0: there is no whole BGZF block
  std::string_view body;         // what follows the header
  std::size_t content_bytes = 0;
};

BgzfBlock first_bgzf_block(std::string_view bytes) {
  const GzipHeader header = inflate::parse_gzip_header(bytes);
  const std::size_t size = header.bgzf_block_bytes;
  if (size < header.bytes + inflate::kTrailerBytes || size > bytes.size()) return {};
  const std::size_t content_bytes =
      inflate::parse_gzip_trailer(bytes.substr(size - inflate::kTrailerBytes)).length;
  if (content_bytes > kMostBgzfContentBytes) return {};
  return {size, bytes.substr(header.bytes, size - header.bytes), content_bytes};
}

// Takes whole BGZF blocks for as long as the file has them.
class BgzfBlocks final : public PieceMaker {
 public:
  BgzfBlocks(InputFile& file, BgzfEnding& ending) : file_(file), ending_(ending) {}

  bool cut(Piece& piece) override {
    (void)file_.peek(peek_header(file_).bgzf_block_bytes);
    const std::string_view bytes = file_.buffered();
    std::size_t stored_bytes = 0;
    for (std::size_t content_bytes = 0; content_bytes + kMostBgzfContentBytes <= kPieceBytes;) {
      const BgzfBlock block = first_bgzf_block(bytes.substr(stored_bytes));
      if (block.stored_bytes == 0) break;
      stored_bytes += block.stored_bytes;
      content_bytes += block.content_bytes;
      ending_.latest_block_has_content = block.content_bytes > 0;
    }
    piece.stored.append(bytes.substr(0, stored_bytes));
    file_.consume(stored_bytes);
    return stored_bytes > 0;
  }

  void finish(Piece& piece) const override {
    inflate::SerialInflater inflater;
    piece.content.reserve(kPieceBytes);
    for (std::string_view rest = piece.stored.view(); !rest.empty();) {
      BgzfBlock block = first_bgzf_block(rest);
      rest.remove_prefix(block.stored_bytes);
      std::span<char> room(piece.content.room(kMostBgzfContentBytes), kMostBgzfContentBytes);
      inflater.begin_member();
      const Outcome outcome = inflater.inflate(block.body, room);
      if (outcome != Outcome::kMemberEnded || !block.body.empty()) {
        throw corruption_error(file_, Format::kGzip, outcome);
      }
      piece.content.end_at(room.data());
    }
  }

 private:
  InputFile& file_;
  BgzfEnding& ending_;
};

// A parallel method for as far as it gets, then the serial one, which deals with whatever stopped
// it: the end of the file, a fault, or a layout that does not suit.
class GzipStream final : public Stream {
 public:
  GzipStream(InputFile& file, const GzipTuning& tuning)
      : file_(file), threads_(tuning.parallel.threads) {
    const GzipHeader header = peek_header(file);
    ending_.file_is_bgzf = header.bgzf_block_bytes > 0;
    if (ending_.file_is_bgzf) {
      if (threads_ == 1) return;
      blocks_ = make_piece_stream(std::make_unique<BgzfBlocks>(file, ending_), threads_);
    } else if (header.status == GzipHeader::Status::kValid && file.is_regular() &&
               file.size() >= tuning.least_file_bytes && threads_ >= tuning.least_threads) {
      chunks_.emplace(inflate::StoredFile{file.size(), std::bind_front(&InputFile::read_at, &file)},
                      header.bytes, tuning.parallel);
    }
  }

  std::size_t read_some(std::span<char> destination) override {
    if (!serial_) {
      if (const std::size_t count = read_parallel(destination); count > 0) return count;
      serial_ = read_ahead(hand_over(), threads_);
    }
    return serial_->read_some(destination);
  }

 private:
  std::size_t read_parallel(std::span<char> destination) {
    if (blocks_) return blocks_->read_some(destination);
    if (!chunks_) return 0;
    try {
      const std::size_t count = chunks_->read_some(destination);
      file_.seek(chunks_->stored_bytes_read());
      return count;
    } catch (const inflate::WrongChecksum&) {
      throw corruption_error(file_, Format::kGzip, Outcome::kWrongChecksum);
    }
  }

  std::unique_ptr<Stream> hand_over() {
    blocks_.reset();
    auto codec = std::make_unique<GzipCodec>(ending_);
    if (!chunks_) return std::make_unique<CodecStream>(file_, Format::kGzip, std::move(codec));
    codec->resume_member(file_, chunks_->resume_point());
    chunks_.reset();
    return std::make_unique<CodecStream>(file_, Format::kGzip, std::move(codec),
                                         Outcome::kUnfinished);
  }

  InputFile& file_;
  unsigned threads_;
  BgzfEnding ending_;
  std::unique_ptr<Stream> blocks_;
  std::optional<inflate::ParallelInflater> chunks_;
  std::unique_ptr<Stream> serial_;
};

}  // namespace

std::unique_ptr<Stream> open_gzip(InputFile& file, const GzipTuning& tuning) {
  return std::make_unique<GzipStream>(file, tuning);
}

}  // namespace gpualign::stream
