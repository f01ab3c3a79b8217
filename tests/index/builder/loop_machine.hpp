// The doubling sorter's Machine as plain loops, with a GPU's limits: little memory, short slices,
// memory that starts as garbage, and steps that run out of order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "index/builder/sort_steps.hpp"

namespace gpualign::testing {

class LoopMachine {
 public:
  template <typename T>
  struct Array {
    std::shared_ptr<std::vector<T>> values;

    [[nodiscard]] T* data() const { return values->data(); }
    [[nodiscard]] std::size_t size() const { return values->size(); }
  };

  LoopMachine(std::uint64_t memory_bytes, std::uint64_t slice)
      : available_(memory_bytes), slice_(slice) {}

  template <typename T>
  Array<T> allocate(std::uint64_t count, const char* purpose) {
    const std::uint64_t bytes = count * sizeof(T);
    if (bytes > available_) throw MemoryError(purpose);
    available_ -= bytes;
    const auto release = [this, bytes](const std::vector<T>* values) {
      available_ += bytes;
      delete values;
    };
    return {{new std::vector<T>(count, static_cast<T>(0x5a5a5a5a5a5a5a5a)), release}};
  }
  [[nodiscard]] std::uint64_t available_bytes() const { return available_; }
  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  template <typename Step>
  void for_each(const char* /*name*/, std::uint64_t count, const Step& step) {
    backwards_ = !backwards_;
    for (std::uint64_t i = 0; i < count; ++i) step(backwards_ ? count - 1 - i : i);
  }

  template <typename Row>
  std::uint64_t sort_some(build::KeyedSuffixes<Row> suffixes, build::KeyedSuffixes<Row> spare,
                          std::uint64_t count) {
    count = next_slice(count);
    std::vector<std::pair<std::uint64_t, Row>> pairs(count);
    for (std::uint64_t i = 0; i < count; ++i) pairs[i] = {suffixes.keys[i], suffixes.offsets[i]};
    std::sort(pairs.begin(), pairs.end());
    for (std::uint64_t i = 0; i < count; ++i) {
      std::tie(suffixes.keys[i], suffixes.offsets[i]) = pairs[i];
      spare.keys[i] = spare.offsets[i] = 0;
    }
    sorted_ += count;
    return count;
  }

  std::uint64_t sum_some(std::uint32_t* values, std::uint64_t count) {
    count = next_slice(count);
    std::partial_sum(values, values + count, values);
    return count;
  }

  // Suffixes sorted so far, over all rounds.
  [[nodiscard]] std::uint64_t sorted() const { return sorted_; }

 private:
  std::uint64_t next_slice(std::uint64_t count) { return std::min(count, slice_ + calls_++ % 7); }

  std::uint64_t available_;
  std::uint64_t slice_;
  std::uint64_t calls_ = 0;
  std::uint64_t sorted_ = 0;
  bool backwards_ = false;
};

}  // namespace gpualign::testing
