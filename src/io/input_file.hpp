// The stored bytes of a file, a pipe or standard input, with a buffer for looking ahead.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"

namespace gpualign::stream {

// One thread at a time may use the members that are not const, and any thread the others.
class InputFile {
 public:
  static constexpr std::size_t kBufferBytes = 256 << 10;

  explicit InputFile(const std::string& path);
  ~InputFile();

  // Only a regular file has a size, and only it allows `read_at` and `seek`.
  [[nodiscard]] bool is_regular() const { return size_ > 0; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

  [[nodiscard]] std::string_view buffered() const { return buffer_.view().substr(consumed_); }
  // Extends `buffered`. False at the end of the file, or if it holds kBufferBytes already.
  [[nodiscard]] bool fetch();
  // `buffered`, extended to `count` bytes if the file has them.
  [[nodiscard]] std::string_view peek(std::size_t count);
  void consume(std::size_t count);

  // Consumes at least one byte, or none at the end of the file.
  [[nodiscard]] std::size_t read_some(std::span<char> destination);

  // Fills `destination`, which must lie within `size`.
  void read_at(std::uint64_t offset, std::span<char> destination) const;
  void seek(std::uint64_t offset);

  // Makes every wait for a pipe, present or future, throw.
  void interrupt() const;

  [[nodiscard]] InputError error(const std::string& cause) const;
  void warn(const std::string& cause) { warnings_.push_back(name_ + ": " + cause); }
  // Once the file is read to its end.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] int checked(int result, const char* action) const;
  [[nodiscard]] std::size_t read_past_buffer(std::span<char> destination);
  [[nodiscard]] std::size_t read_regular(std::uint64_t offset, std::span<char> destination) const;
  [[nodiscard]] std::size_t read_pipe(std::span<char> destination) const;

  std::string name_;
  Descriptor file_;
  Descriptor interruption_;
  std::uint64_t origin_ = 0;  // standard input may be a file that is already partly read
  std::uint64_t size_ = 0;
  std::atomic<std::uint64_t> position_ = 0;
  ByteBuffer buffer_;
  std::size_t consumed_ = 0;
  bool ended_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace gpualign::stream
