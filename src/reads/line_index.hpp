// The line ends of a growing text, found a block at a time and consumed from the front.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gpualign::reads {

class LineIndex {
 public:
  // Starts on a new text.
  void restart(char terminator) {
    terminator_ = terminator;
    scanned_ = front_ = back_ = 0;
  }

  // Whether `count` unconsumed lines end within `text`, which may only grow between calls.
  [[nodiscard]] bool has(std::size_t count, std::string_view text) {
    return back_ - front_ >= count || scan(count, text);
  }

  // Offsets of the terminators of the lines found so far and not yet consumed.
  [[nodiscard]] const std::uint32_t* ends() const { return ends_.data() + front_; }
  [[nodiscard]] std::size_t size() const { return back_ - front_; }

  void consume(std::size_t count) { front_ += count; }

 private:
  bool scan(std::size_t count, std::string_view text);

  char terminator_ = '\n';
  std::size_t scanned_ = 0;
  std::vector<std::uint32_t> ends_;  // valid from front_ to back_
  std::size_t front_ = 0;
  std::size_t back_ = 0;
};

}  // namespace gpualign::reads
