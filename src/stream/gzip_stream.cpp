#include "stream/gzip_stream.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "inflate/gzip_header.hpp"
#include "inflate/serial_inflater.hpp"
#include "stream/codec_stream.hpp"
#include "stream/piece_stream.hpp"

namespace gpualign::stream {
namespace {

using inflate::GzipHeader;

// More would outrun the one thread that copies their output.
constexpr unsigned kMostInflaters = 16;
constexpr std::size_t kMostBgzfContentBytes = 64 << 10;

GzipHeader peek_header(InputFile& file) {
  for (;;) {
    const GzipHeader header = inflate::parse_gzip_header(file.buffered());
    if (header.status != GzipHeader::Status::kIncomplete || !file.fetch()) return header;
  }
}

// A BGZF writer that dies leaves whole blocks, so only the empty block that closes a file tells a
// whole one from a cut one.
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

  Outcome decode(std::string_view& input, std::span<char>& output) override {
    const std::size_t room = output.size();
    const Outcome outcome = inflater_.inflate(input, output);
    if (member_is_bgzf_ && output.size() < room) ending_.latest_block_has_content = true;
    return outcome;
  }

  void check_end(const InputFile& file) const override {
    if (ending_.file_is_bgzf && ending_.latest_block_has_content) {
      throw file.error("truncated: the end-of-file block of its BGZF data is missing");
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

// A parallel stream for as far as it gets, then the serial one, which deals with whatever stopped
// it: the end of the file, a fault, or a layout that does not suit.
class GzipStream final : public Stream {
 public:
  GzipStream(InputFile& file, unsigned threads) : file_(file), threads_(threads) {
    ending_.file_is_bgzf = peek_header(file).bgzf_block_bytes > 0;
    if (ending_.file_is_bgzf && threads > 1) {
      parallel_ = make_piece_stream(std::make_unique<BgzfBlocks>(file, ending_), threads);
    }
  }

  std::size_t read_some(std::span<char> destination) override {
    if (parallel_) {
      if (const std::size_t count = parallel_->read_some(destination); count > 0) return count;
      parallel_.reset();
    }
    if (!serial_) {
      auto codec = std::make_unique<GzipCodec>(ending_);
      serial_ = read_ahead(std::make_unique<CodecStream>(file_, Format::kGzip, std::move(codec)),
                           threads_);
    }
    return serial_->read_some(destination);
  }

 private:
  InputFile& file_;
  unsigned threads_;
  BgzfEnding ending_;
  std::unique_ptr<Stream> parallel_;
  std::unique_ptr<Stream> serial_;
};

}  // namespace

std::unique_ptr<Stream> open_gzip(InputFile& file, unsigned threads) {
  return std::make_unique<GzipStream>(file, std::min(threads, kMostInflaters));
}

}  // namespace gpualign::stream
