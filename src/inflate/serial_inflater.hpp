// Inflates one gzip member after another on the caller's thread, with ISA-L.
#pragma once

#include <memory>
#include <span>
#include <string_view>

struct inflate_state;

namespace gpualign::inflate {

enum class Outcome { kUnfinished, kMemberEnded, kInvalidData, kWrongChecksum };

class SerialInflater {
 public:
  SerialInflater();
  ~SerialInflater();

  // The next input is what follows a member's header.
  void begin_member();

  // Drops from the front of `input` what it consumed, and from `output` what it filled. A member
  // ends with its trailer, which has then been checked.
  [[nodiscard]] Outcome inflate(std::string_view& input, std::span<char>& output);

 private:
  std::unique_ptr<inflate_state> state_;
};

}  // namespace gpualign::inflate
