#include "index/fasta/parser.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "base/byte_buffer.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace gpualign::fasta {
namespace {

// Beyond this, reading and assembling set the pace.
constexpr unsigned kMostSlices = 32;
constexpr std::size_t kSignatureBytes = 512;  // enough to tell every other kind of file

class TextSource final : public ByteSource {
 public:
  explicit TextSource(std::string_view text) : text_(text) {}

  std::size_t read(std::span<char> destination) override {
    const std::size_t count = text_.copy(destination.data(), destination.size(), taken_);
    taken_ += count;
    return count;
  }
  [[nodiscard]] std::uint64_t stored_bytes_read() const override { return taken_; }

 private:
  std::string_view text_;
  std::size_t taken_ = 0;
};

}  // namespace

Parser::Parser(ParseOptions options)
    : options_(std::move(options)),
      assembler_(options_.gaps_to_a, options_.keeps_baseless, options_.expected_bases),
      slices_(std::clamp(options_.threads, 1U, kMostSlices)) {}

std::size_t Parser::block_bytes() const {
  return options_.slice_bytes * slices_.size();
}

void Parser::add_file(const std::string& name, ByteSource& source) {
  // False at the end of the file.
  const auto fill = [&](ByteBuffer& buffer, std::size_t bytes) {
    buffer.resize(bytes);
    buffer.resize(source.read({buffer.data(), bytes}));
    return buffer.size() == bytes;
  };
  assembler_.begin_file(name);
  in_header_ = false;
  ByteBuffer current;
  ByteBuffer next;
  bool more = fill(current, kSignatureBytes);
  std::string_view block = without_byte_order_mark(current.view());
  if (const auto cause = why_not_sequence_text(block); cause && !block.starts_with('>')) {
    throw InputError(name + ": not FASTA: " + *cause);
  }
  char last_byte = '\n';
  while (true) {
    std::future<bool> reading;
    if (more) {
      const auto policy = options_.threads > 1 ? std::launch::async : std::launch::deferred;
      reading = std::async(policy, fill, std::ref(next), block_bytes());
    }
    for (std::size_t at = 0; at < block.size(); at += block_bytes()) {
      add_block(block.substr(at, block_bytes()));
    }
    if (!block.empty()) last_byte = block.back();
    if (!reading.valid()) break;
    more = reading.get();
    std::swap(current, next);
    block = current.view();
  }
  assembler_.end_file(last_byte);
}

void Parser::add_text(const std::string& name, std::string_view text) {
  TextSource source(text);
  add_file(name, source);
}

void Parser::add_block(std::string_view block) {
  const std::size_t size = options_.slice_bytes;
  const std::size_t count = (block.size() + size - 1) / size;
  std::vector<bool> starts_in_header(count);
  for (std::size_t i = 0; i < count; ++i) {
    starts_in_header[i] = in_header_;
    in_header_ = ends_in_header(block.substr(i * size, size), in_header_);
  }
  parallel_for(count, options_.threads, [&](std::size_t i) {
    // Scanned on the stack: neighbours in slices_ share cache lines.
    ScannedSlice slice = std::move(slices_[i]);
    scan_slice(block.substr(i * size, size), starts_in_header[i], slice);
    slices_[i] = std::move(slice);
  });
  for (std::size_t i = 0; i < count; ++i) {
    assembler_.add(slices_[i]);
    bases_ += slices_[i].bases.size();
  }
  if (options_.on_progress) options_.on_progress(bases_);
}

}  // namespace gpualign::fasta
