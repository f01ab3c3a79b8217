// Inflates one gzip member after another on the caller's thread, with ISA-L.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/inflate/gzip_header.hpp"

struct inflate_state;

namespace gpualign::inflate {

enum class Outcome { kUnfinished, kMemberEnded, kInvalidData, kWrongChecksum };

// A block boundary within a member, with all that it takes to go on from there.
struct ResumePoint {
  std::uint64_t bit = 0;  // in the file
  std::string window;
  Checksum checksum;  // of the member's content so far
};

class SerialInflater {
 public:
  SerialInflater();
  ~SerialInflater();

  // The next input is what follows a member's header.
  void begin_member();

  // `first_byte` is the one that holds the point's bit; the next input is what follows it.
  void resume_member(const ResumePoint& point, char first_byte);

  // Drops from the front of `input` what it consumed, and from `output` what it filled. A member
  // ends with its trailer, which has then been checked.
  [[nodiscard]] Outcome inflate(std::string_view& input, std::span<char>& output);

 private:
  std::unique_ptr<inflate_state> state_;
};

}  // namespace gpualign::inflate
