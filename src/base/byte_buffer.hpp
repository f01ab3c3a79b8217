// A growable run of bytes that, unlike std::string, never spends time on zeroing them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace gpualign {

class ByteBuffer {
 public:
  // This many bytes past the capacity are allocated too, so that wide loads and stores may overrun.
  static constexpr std::size_t kSlack = 64;

  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { *this = std::move(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }

  [[nodiscard]] char* data() { return bytes_.get(); }
  [[nodiscard]] const char* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  void clear() { size_ = 0; }
  void reserve(std::size_t capacity) {
    if (capacity > capacity_ || !bytes_) reallocate(capacity);
  }
  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }

  // Makes room for `count` more bytes and gives their start. Write there, then call `end_at`.
  [[nodiscard]] char* room(std::size_t count) {
    if (size_ + count > capacity_ || !bytes_) reallocate(std::max(size_ + count, 2 * capacity_));
    return data() + size_;
  }
  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - data()); }

  void append(std::string_view text) {
    if (text.empty()) return;
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }

 private:
  struct Release {
    void operator()(char* bytes) const;
  };
  // Large buffers get huge pages: faulting in small ones would cost more than parsing them.
  void reallocate(std::size_t capacity);

  std::unique_ptr<char, Release> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace gpualign
