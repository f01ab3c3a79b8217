#include "reads/input_text.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace gpualign::reads {

InputText::InputText(std::unique_ptr<ByteSource> source, bool add_empty_line)
    : source_(std::move(source)), add_empty_line_(add_empty_line) {
  // Two lines tell the format. No more is waited for: with -u they may be enough.
  while (!source_.stopped() && held_.size() < kPieceBytes && std::ranges::count(held_, '\n') < 2) {
    const std::size_t start = held_.size();
    held_.resize(kPieceBytes);
    held_.resize(start + read(std::span(held_).subspan(start)));
  }
  if (waiting().starts_with(kByteOrderMark)) offset_ = kByteOrderMark.size();
  const std::size_t first_return = held_.find('\r');
  if (first_return < kPieceBytes - 1 && held_.find('\n') == std::string::npos) terminator_ = '\r';
  if (source_.ended()) hold_ending();
}

std::size_t InputText::plausible(std::size_t bytes) const {
  constexpr std::uint64_t kGrowth = 8;
  return std::min<std::uint64_t>(bytes,
                                 source_.stopped() ? waiting().size() : kGrowth * bytes_read_);
}

void InputText::append_to(ByteBuffer& text, std::size_t count) {
  const std::size_t before = text.size();
  while (count > 0 && !(source_.stopped() && waiting().empty())) {
    if (!waiting().empty()) {
      const std::string_view part = waiting().substr(0, count);
      text.append(part);
      offset_ += part.size();
      count -= part.size();
      continue;
    }
    if (source_.may_stall() && text.size() > before) return;
    if (count < kPieceBytes) {
      hold_piece();
    } else {
      char* const start = text.room(count);
      const std::size_t received = read({start, count});
      text.end_at(start + received);
      count -= received;
    }
    if (source_.ended()) hold_ending();
  }
}

void InputText::put_back(std::string_view bytes) {
  const std::size_t reused = std::min(offset_, bytes.size());
  offset_ -= reused;
  held_.replace(offset_, reused, bytes);
}

std::size_t InputText::read(std::span<char> destination) {
  const std::size_t received = source_.read(destination);
  if (received > 0) last_byte_ = destination[received - 1];
  bytes_read_ += received;
  return received;
}

void InputText::hold_piece() {
  held_.resize(kPieceBytes);
  held_.resize(read(held_));
  offset_ = 0;
}

void InputText::hold_ending() {
  if (last_byte_ != terminator_) held_ += terminator_;
  if (add_empty_line_) held_ += terminator_;
}

}  // namespace gpualign::reads
