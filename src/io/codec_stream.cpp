#include "io/codec_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace gpualign::stream {

InputError cut_error(const InputFile& file, Format format) {
  return file.error("truncated: the file ends in the middle of its " + format_name(format) +
                    " data");
}

InputError corruption_error(const InputFile& file, Format format, Outcome outcome) {
  return file.error("corrupt " + format_name(format) + " data" +
                    (outcome == Outcome::kWrongChecksum ? ": the checksum does not match" : ""));
}

std::size_t CodecStream::read_some(std::span<char> destination) {
  for (;;) {
    if (outcome_ == Outcome::kMemberEnded) {
      if (!begin_member()) return 0;
    } else if (outcome_ != Outcome::kUnfinished) {
      throw corruption_error(file_, format_, outcome_);
    }
    std::string_view input = file_.buffered();
    std::span<char> room = destination;
    outcome_ = codec_->decode(input, room);
    const std::size_t consumed = file_.buffered().size() - input.size();
    file_.consume(consumed);
    if (room.size() < destination.size()) return destination.size() - room.size();
    if (outcome_ == Outcome::kUnfinished && consumed == 0 && !file_.fetch()) {
      throw cut_error(file_, format_);
    }
  }
}

bool CodecStream::begin_member() {
  std::string_view next = file_.peek(1);
  for (; next.starts_with('\0'); next = file_.peek(1)) {
    file_.consume(std::min(next.find_first_not_of('\0'), next.size()));
  }
  if (!next.empty() && sniff_format(file_) == format_) {
    codec_->begin_member(file_);
    return true;
  }
  if (!next.empty()) skip_trailer();
  codec_->check_end(file_);
  return false;
}

// Some writers, such as razip, append a small table. Anything that could be more records, or a
// member with a damaged header, is refused.
void CodecStream::skip_trailer() {
  const std::uint64_t start = file_.position();
  const std::uint64_t most_bytes = std::max<std::uint64_t>(start / 100, 64);
  const std::string_view text = file_.peek(most_bytes + 1);
  const std::string_view first_line =
      text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
  bool may_be_data = sniff_format(file_) != Format::kPlain || first_line.starts_with('@') ||
                     first_line.starts_with('>') ||
                     is_bases(first_line.substr(0, first_line.find_first_of("\r\n")));
  while (!may_be_data && !file_.peek(1).empty()) {
    file_.consume(file_.buffered().size());
    may_be_data = file_.position() - start > most_bytes;
  }
  if (may_be_data) {
    throw file_.error(fmt::format(
        "trailing garbage: what follows byte {} is not {} data; the file is damaged, or was joined "
        "from files that were not compressed alike",
        start, format_name(format_)));
  }
  file_.warn(fmt::format("ignored {} bytes after the end of its {} data", file_.position() - start,
                         format_name(format_)));
}

}  // namespace gpualign::stream
