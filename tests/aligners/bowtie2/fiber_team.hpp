// A Team of coroutines, which stands in for a warp. Between two calls its members run one after
// another in random order, so state that lacks a call around its write gives wrong results.
#pragma once

#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "gpualign/aligners/bowtie2/strip_matrix.hpp"

namespace gpualign::bowtie2 {

class FiberTeam {
 public:
  static constexpr u32 kSize = 8;

  // Calls `work` once for each member.
  static void run(const std::function<void(FiberTeam)>& work) {
    constexpr std::size_t kStackBytes = 1 << 17;
    Shared shared{work};
    running_ = &shared;
    std::iota(shared.order.begin(), shared.order.end(), 0);
    std::vector<char> stacks(kSize * kStackBytes);
    for (u32 rank = 0; rank < kSize; ++rank) {
      ucontext_t& context = shared.contexts[rank];
      getcontext(&context);
      context.uc_stack = {&stacks[rank * kStackBytes], 0, kStackBytes};
      makecontext(&context, start, 0);
    }
    swapcontext(&shared.caller, shared.contexts.data());
    running_ = nullptr;
  }

  [[nodiscard]] u32 rank() const { return rank_; }
  void sync(u32 line = __builtin_LINE()) const { gather(0, line); }

  [[nodiscard]] u32 ballot(bool vote, u32 line = __builtin_LINE()) const {
    return those_with(gather(vote, line), true);
  }
  [[nodiscard]] u32 peers(u64 key, u32 line = __builtin_LINE()) const {
    return those_with(gather(key, line), key);
  }
  [[nodiscard]] u64 max(u64 value, u32 line = __builtin_LINE()) const {
    return std::ranges::max(gather(value, line));
  }
  template <typename T>
  [[nodiscard]] T from(u32 rank, T value, u32 line = __builtin_LINE()) const {
    return gather(value, line).at(rank);
  }
  template <typename T>
  [[nodiscard]] T from_below(u32 distance, T value, u32 line = __builtin_LINE()) const {
    return gather(value, line)[rank_ < distance ? rank_ : rank_ - distance];
  }
  static void store_strip(Strip* to, const Strip& strip) { *to = strip; }

 private:
  using Slots = std::array<std::array<char, 16>, kSize>;

  struct Shared {
    const std::function<void(FiberTeam)>& work;
    ucontext_t caller{};
    std::array<ucontext_t, kSize> contexts{};
    std::array<u32, kSize> order{};
    u32 turn = 0;
    u32 line = 0;  // of the call at which the members gather; 0 for their end
    Slots given{};
    Slots gathered{};
    std::minstd_rand random{1};
  };

  explicit FiberTeam(u32 rank) : rank_(rank) {}

  static void start() {
    const FiberTeam member(running_->order[running_->turn]);
    running_->work(member);
    member.wait_for_all(0);
    setcontext(&running_->caller);
  }

  void wait_for_all(u32 line) const {
    Shared& shared = *running_;
    if (shared.turn == 0) shared.line = line;
    if (line != shared.line) {
      ADD_FAILURE() << "the team parts at lines " << line << " and " << shared.line;
      setcontext(&shared.caller);
    }
    if (++shared.turn == kSize) {
      shared.turn = 0;
      shared.gathered = shared.given;
      std::ranges::shuffle(shared.order, shared.random);
    }
    const u32 next = shared.order[shared.turn];
    if (next != rank_) swapcontext(&shared.contexts[rank_], &shared.contexts[next]);
  }

  template <typename T>
  std::array<T, kSize> gather(T value, u32 line) const {
    static_assert(sizeof value <= sizeof(Slots::value_type));
    std::memcpy(running_->given[rank_].data(), &value, sizeof value);
    wait_for_all(line);
    std::array<T, kSize> values{};
    for (u32 i = 0; i < kSize; ++i)
      std::memcpy(&values[i], running_->gathered[i].data(), sizeof(T));
    return values;
  }

  template <typename T>
  static u32 those_with(const std::array<T, kSize>& values, T value) {
    u32 members = 0;
    for (u32 i = 0; i < kSize; ++i) members |= values[i] == value ? 1U << i : 0;
    return members;
  }

  static inline Shared* running_ = nullptr;
  u32 rank_;
};

}  // namespace gpualign::bowtie2
