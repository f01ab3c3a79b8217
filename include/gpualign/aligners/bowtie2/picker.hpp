// Yields the numbers below a size in random order. A large picker draws until it meets a new
// number, and changes to shuffling once a tenth are out.
//
// Most picks of a sample are never used, though each must take its draws. So a pick is first a
// ticket, and the shuffling is left until tickets are redeemed, in the order of their drawing.
#pragma once

#include "gpualign/aligners/bowtie2/random.hpp"

namespace gpualign::bowtie2 {

class Picker {
 public:
  struct Ticket {
    u32 value;
    bool took_retries;
  };

  Picker() = default;
  GPUALIGN_HD Picker(const Settings& settings, Arena& arena, u64 size)
      : size_(static_cast<u32>(size)) {
    constexpr u32 kLeastForRetrying = 128;
    if (size >= kNoLimit) arena.overflow();
    if (size < kLeastForRetrying || settings.reporting == Reporting::kAll) return;
    retrying_ = greater(16U, static_cast<u32>(0.1F * static_cast<float>(size_)));
    out_ = arena.allocate<u32>(lesser(retrying_, settings.effort.rows));
  }

  [[nodiscard]] GPUALIGN_HD u32 size() const { return size_; }
  [[nodiscard]] GPUALIGN_HD u32 drawn() const { return drawn_; }
  [[nodiscard]] GPUALIGN_HD bool exhausted() const { return drawn_ == size_; }

  // Whether the ticket of this turn is the number itself, and so must differ from earlier ones.
  [[nodiscard]] GPUALIGN_HD bool retries_at(u32 turn) const { return turn < retrying_; }

  // Knows only the tickets that are counted so far.
  GPUALIGN_HD Ticket draw(Random& random, u32 turn) const {
    if (!retries_at(turn)) return {random.draw(), false};
    for (bool is_retry = false;; is_retry = true) {
      const u32 value = random.draw() % size_;
      u32 equal = 0;
      for (u32 i = 0; i < drawn_; ++i) equal += out_[i] == value ? 1 : 0;
      if (equal == 0) return {value, is_retry};
    }
  }

  GPUALIGN_HD void note(u32 turn, u32 ticket) const {
    if (retries_at(turn)) out_[turn] = ticket;
  }
  GPUALIGN_HD void count_up_to(u32 turn) { drawn_ = turn + 1; }

  GPUALIGN_HD u32 redeem(u32 ticket, Arena& arena) {
    assert(redeemed_ < drawn_);
    const u32 turn = redeemed_++;
    if (retries_at(turn)) return ticket;
    if (rest_ == nullptr && !list_the_rest(arena)) return 0;
    exchange(rest_[0], rest_[ticket % (size_ - turn)]);
    return *rest_++;
  }

  GPUALIGN_HD u32 pick(Random& random, Arena& arena) {
    const u32 ticket = draw(random, drawn_).value;
    note(drawn_, ticket);
    count_up_to(drawn_);
    return redeem(ticket, arena);
  }

 private:
  GPUALIGN_HD bool list_the_rest(Arena& arena) {
    u32* rest = rest_ = arena.allocate<u32>(size_);
    if (rest == nullptr) return false;
    const u32 size = size_;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < size; ++i) rest[i] = i;
    if (retrying_ == 0) return true;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < retrying_; ++i) rest[out_[i]] = kNoLimit;
    GPUALIGN_ROLLED
    for (u32 i = 0, kept = 0; i < size; ++i) {
      if (rest[i] != kNoLimit) rest[kept++] = i;
    }
    return true;
  }

  u32* out_ = nullptr;
  u32* rest_ = nullptr;
  u32 size_ = 0;
  u32 retrying_ = 0;  // turns
  u32 drawn_ = 0;
  u32 redeemed_ = 0;
};

}  // namespace gpualign::bowtie2
