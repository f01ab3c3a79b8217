#include "stream/codec_stream.hpp"

#include <algorithm>
#include <string>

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
  if (next.empty()) {
    codec_->check_end(file_);
    return false;
  }
  if (sniff_format(file_) != format_) {
    throw file_.error("trailing garbage: what follows byte " + std::to_string(file_.position()) +
                      " is not " + format_name(format_) + " data");
  }
  codec_->begin_member(file_);
  return true;
}

}  // namespace gpualign::stream
