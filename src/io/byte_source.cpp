#include "io/byte_source.hpp"

#include <algorithm>
#include <utility>

#include "io/codecs.hpp"
#include "io/format.hpp"
#include "io/gzip_stream.hpp"
#include "io/input_file.hpp"
#include "io/piece_stream.hpp"
#include "io/plain_stream.hpp"

namespace gpualign {
namespace stream {
namespace {

// More would outrun the one thread that copies their output.
constexpr unsigned kMostThreads = 16;

std::unique_ptr<Stream> open_stream(InputFile& file, unsigned threads) {
  const Format format = sniff_format(file);
  std::unique_ptr<Codec> codec;
  switch (format) {
    case Format::kPlain: return open_plain(file, threads);
    case Format::kGzip: return open_gzip(file, {.parallel = {.threads = threads}});
    case Format::kBzip2: codec = make_bzip2_codec(); break;
    case Format::kXz: codec = make_xz_codec(); break;
    case Format::kZstd: codec = make_zstd_codec(); break;
  }
  return read_ahead(std::make_unique<CodecStream>(file, format, std::move(codec)), threads);
}

class FileSource final : public ByteSource {
 public:
  FileSource(const std::string& path, unsigned threads, const std::stop_token& stop)
      : file_(path),
        on_stop_(stop, Interrupt{file_}),
        threads_(std::clamp(threads, 1U, kMostThreads)) {}
  ~FileSource() override { file_.interrupt(); }

  std::size_t read(std::span<char> destination) override {
    return fill(destination, destination.size());
  }
  bool may_stall() const override { return !file_.is_regular(); }
  std::size_t read_some(std::span<char> destination) override { return fill(destination, 1); }
  std::vector<std::string> warnings() const override {
    return ended_ ? file_.warnings() : std::vector<std::string>();
  }
  std::uint64_t stored_bytes_read() const override { return file_.position(); }

 private:
  std::size_t fill(std::span<char> destination, std::size_t least) {
    if (!fault_.empty()) throw InterruptedRead(fault_, 0);
    std::size_t filled = 0;
    try {
      // Not in the constructor: one writer may feed two pipes only once both are open.
      if (!stream_) stream_ = open_stream(file_, threads_);
      while (filled < least && !ended_) {
        const std::size_t count = stream_->read_some(destination.subspan(filled));
        filled += count;
        ended_ = count == 0;
      }
    } catch (const InputError& error) {
      fault_ = error.what();
      throw InterruptedRead(fault_, filled);
    }
    return filled;
  }

  struct Interrupt {
    const InputFile& file;
    void operator()() const { file.interrupt(); }
  };

  InputFile file_;
  std::stop_callback<Interrupt> on_stop_;
  unsigned threads_;
  std::unique_ptr<Stream> stream_;
  bool ended_ = false;
  std::string fault_;
};

}  // namespace
}  // namespace stream

std::unique_ptr<ByteSource> open_byte_source(const std::string& path, unsigned threads,
                                             const std::stop_token& stop) {
  return std::make_unique<stream::FileSource>(path, threads, stop);
}

}  // namespace gpualign
