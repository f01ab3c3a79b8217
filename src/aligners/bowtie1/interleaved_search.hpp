// Searches a job's reads on one core. Several are under way at once and take a step each in turn,
// so that the memory that one waits for arrives while the others work.
#pragma once

#include <array>
#include <vector>

#include "base/byte_buffer.hpp"
#include "base/error.hpp"
#include "gpualign/aligners/bowtie1/engines.hpp"

namespace gpualign::bowtie1 {

struct JobOutput {
  std::vector<ReadResult> reads;
  std::vector<std::uint32_t> words;
  std::size_t word_limit = 0;
  std::uint64_t steps = 0;
  std::uint64_t reruns = 0;
};

template <typename Engine>
class InterleavedSearch {
 public:
  InterleavedSearch(const Context& context, const std::uint32_t* packed, JobOutput& output,
                    std::uint32_t first_arena_bytes = kFirstArenaBytes)
      : context_(context),
        packed_(packed),
        output_(output),
        first_arena_bytes_(first_arena_bytes) {}

  void run() {
    std::size_t active = 0;
    std::array<Seat*, kSeats> order{};
    for (; active < kSeats && take_next_read(seats_[active]); ++active) {
      order[active] = &seats_[active];
    }
    std::uint64_t steps = 0;
    while (active > 0) {
      for (std::size_t i = 0; i < active; ++i) {
        Seat& seat = *order[i];
        auto& work = seat.engine.work;
        if (work.walker.moving()) {
          work.walker.step(context_, work.arena);
          ++steps;
        }
        while (!work.walker.moving() && !work.ended()) seat.engine.decide(context_);
        if (work.walker.moving()) {
          work.walker.prefetch(context_.index);
        } else if (!replace_read(seat)) {
          order[i] = order[--active];
        }
      }
    }
    output_.steps = steps;
  }

 private:
  static constexpr std::size_t kSeats = 12;  // about the misses that a core can have in flight
  // Not a power of two, so that the arenas' first lines fall into different cache sets.
  static constexpr std::uint32_t kFirstArenaBytes = (96 << 10) + 832;

  struct Seat {
    Engine engine;
    ByteBuffer arena;
    std::size_t read = 0;
  };

  __attribute__((noinline)) bool replace_read(Seat& seat) {
    if (!seat.engine.work.arena.overflowed()) {
      deliver(seat);
      return take_next_read(seat);
    }
    const std::uint64_t bytes = Arena::next_size(seat.arena.size());
    if (bytes == seat.arena.size()) throw MemoryError(Arena::kExhausted);
    if (seat.arena.size() == first_arena_bytes_) ++output_.reruns;
    start(seat, bytes);
    return true;
  }

  bool take_next_read(Seat& seat) {
    if (next_read_ == output_.reads.size()) return false;
    seat.read = next_read_++;
    start(seat, first_arena_bytes_);
    return true;
  }

  void start(Seat& seat, std::size_t arena_bytes) {
    if (seat.arena.size() != arena_bytes) {
      seat.arena = {};
      seat.arena.resize(arena_bytes);
    }
    seat.engine.start(context_, PackedRead(packed_ + packed_[seat.read]),
                      Arena(seat.arena.data(), static_cast<std::uint32_t>(arena_bytes)));
  }

  void deliver(const Seat& seat) {
    ReadResult result = seat.engine.work.result(context_.plan);
    result.first_word = static_cast<std::uint32_t>(output_.words.size());
    if (output_.words.size() + result.words > output_.word_limit) {
      result.flags |= ReadResult::kNoRoom;
    } else {
      for (std::uint32_t i = 0; i < result.words; ++i) {
        output_.words.push_back(seat.engine.work.arena.result_word(i));
      }
    }
    output_.reads[seat.read] = result;
  }

  const Context& context_;
  const std::uint32_t* packed_;
  JobOutput& output_;
  std::uint32_t first_arena_bytes_;
  std::array<Seat, kSeats> seats_;
  std::size_t next_read_ = 0;
};

}  // namespace gpualign::bowtie1
