// Bowtie 2's random stream. It steers the search, so every draw that Bowtie 2 makes is made here
// too, even where its value cannot matter.
#pragma once

#include "gpualign/aligners/bowtie2/arena.hpp"

namespace gpualign::bowtie2 {

class Random {
 public:
  Random() = default;
  GPUALIGN_HD explicit Random(u32 seed) : state_(seed) {}

  GPUALIGN_HD u32 draw() {
    fresh_ = false;
    const u32 first = advance();
    return first >> 16 ^ advance();
  }

  GPUALIGN_HD u64 draw64() {
    const u64 high = draw();
    return high << 32 | draw();
  }

  // As wide as the index's rows.
  GPUALIGN_HD u64 draw_row(bool large) { return large ? draw64() : draw(); }

  // From 0 to 1, both included.
  GPUALIGN_HD float fraction() { return static_cast<float>(draw()) / 4294967296.0F; }

  [[nodiscard]] GPUALIGN_HD bool coin() const { return (state_ >> (fresh_ ? 30 : 0) & 1) != 0; }

  // What one attempt at a backtrace leaves behind.
  GPUALIGN_HD void reseed_after_backtrace(bool wide) { *this = Random(draw() + (wide ? 1 : 2)); }

  // Shuffles each run of equal scores in a sorted list.
  template <typename T>
  GPUALIGN_HD void shuffle_ties(List<T>& list) {
    for (u32 i = 0, run_end = 0; i < list.size(); ++i) {
      while (run_end < list.size() && list[run_end].score == list[i].score) ++run_end;
      if (run_end - i > 1) exchange(list[i], list[i + static_cast<u32>(draw64() % (run_end - i))]);
    }
  }

 private:
  GPUALIGN_HD u32 advance() { return state_ = 1664525 * state_ + 1013904223; }

  u32 state_ = 0;
  bool fresh_ = true;
};

// Yields the numbers below `size` in random order. A large picker draws until it meets a new
// number, and changes to shuffling once a tenth are out.
class Picker {
 public:
  Picker() = default;
  GPUALIGN_HD Picker(u32 size, bool always_shuffles)
      : size_(size), left_(size), shuffles_(always_shuffles || size < kLeastForRetrying) {}

  [[nodiscard]] GPUALIGN_HD bool exhausted() const { return left_ == 0; }

  GPUALIGN_HD u32 pick(Random& random, Arena& arena) {
    assert(left_ > 0);
    if (size_ == 1) return --left_;
    return shuffles_ ? pick_by_shuffling(random, arena) : pick_by_retrying(random, arena);
  }

 private:
  static constexpr u32 kLeastForRetrying = 128;

  GPUALIGN_HD u32 pick_by_retrying(Random& random, Arena& arena) {
    u32 value = 0;
    for (bool is_out = true; is_out;) {
      value = random.draw() % size_;
      is_out = false;
      for (const u32 out : out_) is_out |= out == value;
    }
    out_.push(arena, value);
    --left_;
    shuffles_ = out_.size() >= greater(16U, static_cast<u32>(0.1F * static_cast<float>(size_)));
    return value;
  }

  GPUALIGN_HD u32 pick_by_shuffling(Random& random, Arena& arena) {
    if (rest_ == nullptr && !list_the_rest(arena)) return 0;
    exchange(rest_[0], rest_[random.draw() % left_]);
    --left_;
    return *rest_++;
  }

  GPUALIGN_HD bool list_the_rest(Arena& arena) {
    rest_ = arena.allocate<u32>(size_);
    if (rest_ == nullptr) return false;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < size_; ++i) rest_[i] = i;
    if (out_.empty()) return true;
    for (const u32 out : out_) rest_[out] = kNoLimit;
    GPUALIGN_ROLLED
    for (u32 i = 0, kept = 0; i < size_; ++i) {
      if (rest_[i] != kNoLimit) rest_[kept++] = i;
    }
    return true;
  }

  List<u32> out_;
  u32* rest_ = nullptr;
  u32 size_ = 0;
  u32 left_ = 0;
  bool shuffles_ = false;
};

}  // namespace gpualign::bowtie2
