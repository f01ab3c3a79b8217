// One input as lines of text: no byte-order mark, the last line ended, and unused bytes returnable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/byte_buffer.hpp"
#include "io/byte_source.hpp"
#include "reads/patient_source.hpp"

namespace gpualign::reads {

class InputText {
 public:
  // The source is never asked for less. It is well under a pipe's capacity, so that one program
  // can write both mates' pipes while each is read this far ahead.
  static constexpr std::size_t kPieceBytes = 16384;

  // Reads the first piece. With `add_empty_line` one follows the last line: an empty FASTQ read
  // needs it when the file lacks its final newline.
  InputText(std::unique_ptr<ByteSource> source, bool add_empty_line);

  // The start of what `append_to` will give next; at first, a piece or two lines.
  [[nodiscard]] std::string_view waiting() const { return std::string_view(held_).substr(offset_); }

  // '\n', or '\r' for a file that has no other line ends.
  [[nodiscard]] char terminator() const { return terminator_; }

  // Whether everything has been handed out.
  [[nodiscard]] bool ended() const { return source_.ended() && waiting().empty(); }

  // Throws InputError if the source broke off and everything before the break is handed out.
  void throw_if_broken() const {
    if (waiting().empty()) source_.throw_any_fault();
  }

  // Caps a guess at the size of what is to come, so that small files get small buffers.
  [[nodiscard]] std::size_t plausible(std::size_t bytes) const;

  // Appends `count` bytes, or those that are left or that a pipe has ready. Large counts are read
  // in place.
  void append_to(ByteBuffer& text, std::size_t count);

  // Takes back the bytes that were handed out last.
  void put_back(std::string_view bytes);

  [[nodiscard]] std::uint64_t stored_bytes_read() const { return source_.stored_bytes_read(); }
  [[nodiscard]] std::vector<std::string> warnings() const { return source_.warnings(); }

 private:
  std::size_t read(std::span<char> destination);
  void hold_piece();
  void hold_ending();

  PatientSource source_;
  bool add_empty_line_;
  char terminator_ = '\n';
  std::string held_;  // read but, from offset_ on, not handed out
  std::size_t offset_ = 0;
  std::uint64_t bytes_read_ = 0;
  char last_byte_ = 0;
};

}  // namespace gpualign::reads
