// The memory of one read's search. Everything in it is addressed by offset, and offset 0 is null.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie1 {

// Search state grows up from the bottom, and the words of the result grow down from the top. When
// they meet, the read is searched again in a larger arena.
class Arena {
 public:
  static constexpr u32 kAlignment = 16;
  static constexpr u32 kFirstOffset = kAlignment;

  static constexpr u64 kMaxBytes = (u64{1} << 32) - 4096;
  static constexpr const char* kExhausted =
      "the search of one read needs more than 4 GiB; narrow it with -k, -m or --maxbts";

  // Steep, because the work done in the smaller arena is lost.
  static constexpr u64 next_size(u64 bytes) {
    return bytes > kMaxBytes / 8 ? kMaxBytes : 8 * bytes;
  }

  Arena() = default;
  GPUALIGN_HD Arena(char* base, u32 bytes) : base_(base), bytes_(bytes), ceiling_(bytes) {}

  [[nodiscard]] GPUALIGN_HD char* base() const { return base_; }
  [[nodiscard]] GPUALIGN_HD bool overflowed() const { return overflowed_; }
  [[nodiscard]] GPUALIGN_HD u32 used() const { return used_; }
  GPUALIGN_HD void release_from(u32 offset) {
    assert(overflowed_ || offset <= used_);
    used_ = offset;
  }

  // Gives 0 on overflow.
  [[nodiscard]] GPUALIGN_HD u32 allocate(u64 bytes) {
    bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
    if (!has_room(bytes)) return 0;
    used_ += static_cast<u32>(bytes);
    return used_ - static_cast<u32>(bytes);
  }

  template <typename T>
  [[nodiscard]] GPUALIGN_HD T& at(u32 offset) const {
    assert(offset >= kFirstOffset && offset % alignof(T) == 0 && u64{offset} + sizeof(T) <= bytes_);
    assert(offset + sizeof(T) <= used_ || offset >= ceiling_);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(base_));
#endif
    return *reinterpret_cast<T*>(base_ + offset);
  }

  [[nodiscard]] GPUALIGN_HD u32 result_words() const {
    return (bytes_ - ceiling_) / sizeof(u32);
  }
  [[nodiscard]] GPUALIGN_HD u32& result_word(u32 index) const {
    return at<u32>(bytes_ - (index + 1) * sizeof(u32));
  }
  GPUALIGN_HD void push_result(u32 word) {
    if (!has_room(sizeof(u32))) return;
    ceiling_ -= sizeof(u32);
    at<u32>(ceiling_) = word;
  }

 private:
  GPUALIGN_HD bool has_room(u64 bytes) {
    assert(used_ <= ceiling_);
    if (bytes > ceiling_ - used_) overflowed_ = true;
    return !overflowed_;
  }

  char* base_ = nullptr;
  u32 bytes_ = 0;
  u32 used_ = kFirstOffset;
  u32 ceiling_ = 0;
  bool overflowed_ = false;
};

// An array in an arena. It grows by segments that double, and never copies: a copy could take
// longer than a kernel may run.
template <typename T, u32 kFirstSegmentLog2>
class ArenaArray {
 public:
  [[nodiscard]] GPUALIGN_HD u32 size() const { return size_; }
  GPUALIGN_HD void resize(u32 size) { size_ = size; }

  [[nodiscard]] GPUALIGN_HD T& at(const Arena& arena, u32 index) const {
    assert(index < capacity_);
    u32 start = first_;
    if (index >= kFirstSegment) {
      const u32 log2 = floor_log2(index);
      start = segment(arena, log2);
      index -= u32{1} << log2;
    }
    return arena.at<T>(start + index * static_cast<u32>(sizeof(T)));
  }

  // Makes room for one more entry; false on overflow.
  [[nodiscard]] GPUALIGN_HD bool make_room(Arena& arena) {
    if (size_ < capacity_) return true;
    if (capacity_ == kFirstSegment) directory_ = arena.allocate(kSegments * sizeof(u32));
    const u32 entries = greater(capacity_, u32{kFirstSegment});
    const u32 offset = arena.allocate(u64{entries} * sizeof(T));
    if (offset == 0) return false;
    (capacity_ == 0 ? first_ : segment(arena, floor_log2(capacity_))) = offset;
    capacity_ += entries;
    return true;
  }

 private:
  static constexpr u32 kFirstSegment = u32{1} << kFirstSegmentLog2;
  static constexpr u32 kSegments = 31 - kFirstSegmentLog2;

  [[nodiscard]] GPUALIGN_HD u32& segment(const Arena& arena, u32 log2) const {
    return arena.at<u32>(directory_ + (log2 - kFirstSegmentLog2) * sizeof(u32));
  }

  u32 size_ = 0;
  u32 capacity_ = 0;
  u32 first_ = 0;
  u32 directory_ = 0;
};

}  // namespace gpualign::bowtie1
