#include "reads/input_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace gpualign::reads {
namespace {

std::string digits_of(std::string_view name) {
  std::string digits(first_word(name));
  if (name.size() == digits.size()) digits.pop_back();  // of its /1 or /2
  std::erase_if(digits, [](unsigned char byte) { return std::isdigit(byte) == 0; });
  return digits;
}

// Mates are labelled in many ways (.1, _R2, _fwd), but their numbers differ at most in that label.
bool may_be_mates(std::string_view first, std::string_view second) {
  const std::string one = digits_of(first), other = digits_of(second);
  const auto [at, other_at] = std::ranges::mismatch(one, other);
  if (at == one.end()) return other_at == other.end();
  return other_at != other.end() && *at >= '1' && *at <= '4' && *other_at >= '1' &&
         *other_at <= '5' && std::equal(at + 1, one.end(), other_at + 1, other.end());
}

}  // namespace

void InputNotes::see_qualities(std::string_view qualities) {
  for (const char quality : qualities) {
    lowest_quality_ = std::min(lowest_quality_, quality);
    highest_quality_ = std::max(highest_quality_, quality);
  }
}

void InputNotes::see_oddity(std::uint64_t number, std::string_view name, char byte) {
  ++odd_reads_;
  if (number >= oddity_.number) return;
  oddity_ = {number, fmt::format("{} in read {}", describe_byte(byte), excerpt(name))};
}

void InputNotes::see_mates(std::uint64_t number, std::string_view first, std::string_view second) {
  if (number >= unlike_mates_.number || may_be_mates(first, second)) return;
  unlike_mates_ = {number, fmt::format("{} and {} in pair {}", excerpt(first_word(first)),
                                       excerpt(first_word(second)), number + 1)};
}

void InputNotes::add(const InputNotes& other) {
  lowest_quality_ = std::min(lowest_quality_, other.lowest_quality_);
  highest_quality_ = std::max(highest_quality_, other.highest_quality_);
  odd_reads_ += other.odd_reads_;
  if (other.oddity_.number < oddity_.number) oddity_ = other.oddity_;
  if (other.unlike_mates_.number < unlike_mates_.number) unlike_mates_ = other.unlike_mates_;
}

std::vector<std::string> InputNotes::warnings(const InputOptions& options) const {
  std::vector<std::string> lines;
  // Phred+64 and Solexa qualities span ';' to about 'i'. In Phred+33 that would be 26 to 72, while
  // short-read instruments give some bases less than 26 and none more than about 55.
  if (options.quality_scale == QualityScale::kPhred33 && !options.integer_qualities &&
      lowest_quality_ >= ';' && highest_quality_ >= 'Z' && highest_quality_ <= 'n') {
    lines.push_back(std::string("the qualities were read as Phred+33 but look like ") +
                    (lowest_quality_ < '@' ? "Solexa scores; if they are, add --solexa-quals"
                                           : "Phred+64; if they are, add --phred64-quals"));
  }
  if (odd_reads_ > 0) {
    lines.push_back(fmt::format(
        "characters that are no bases stand in {} of the sequences, such as {}; letters were read "
        "as N and the rest left out. Is there a heading, a second column or another kind of data?",
        odd_reads_, oddity_.text));
  }
  if (mates_differ()) {
    lines.push_back(fmt::format(
        "the mates' names differ, as {}, so they may be out of step: mates are matched by their "
        "order. Trim and filter both together, or pair them again by name",
        unlike_mates_.text));
  }
  return lines;
}

}  // namespace gpualign::reads
