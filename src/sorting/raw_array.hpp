#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "base/byte_buffer.hpp"

namespace gpualign::sorting {

// An array that is not zeroed, so that its pages are first touched by the threads that fill it.
template <typename T>
class RawArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  RawArray() = default;
  explicit RawArray(std::size_t size) { reset(size); }

  // The content is lost. Memory that is too small is freed before more is taken.
  void reset(std::size_t size) {
    if (size * sizeof(T) > bytes_.capacity()) bytes_ = ByteBuffer();
    bytes_.resize(size * sizeof(T));
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size() / sizeof(T); }
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(bytes_.data()); }
  [[nodiscard]] T& operator[](std::size_t index) { return data()[index]; }
  [[nodiscard]] std::span<T> span() { return {data(), size()}; }

 private:
  ByteBuffer bytes_;
};

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace gpualign::sorting
