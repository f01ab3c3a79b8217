#include "programs/gpualign-compare/record_table.hpp"

#include <algorithm>
#include <charconv>
#include <functional>

namespace gpualign::compare {
namespace {

constexpr std::uint64_t kSecondMateFlag = 128;

// The number that `text` starts with, or 0.
std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view after_fields(std::string_view text, int count) {
  for (; count > 0; --count) text.remove_prefix(text.find('\t') + 1);
  return text;
}

// Bowtie's XM tag counts a read's printed alignments, unless -M sampled it: then MAPQ is 0.
std::uint64_t printed_alignments(std::string_view from_mapq) {
  constexpr std::string_view kTag = "\tXM:i:";
  const std::size_t tag = from_mapq.rfind(kTag);
  if (tag == std::string_view::npos || leading_number(from_mapq) == 0) return 0;
  const std::uint64_t count = leading_number(from_mapq.substr(tag + kTag.size()));
  return count >> Digest::kAlignmentBits == 0 ? count : 0;
}

bool by_name(const Digest& left, const Digest& right) {
  return left.name < right.name;
}
bool by_content(const Digest& left, const Digest& right) {
  return left.content < right.content;
}
bool same_content(const Digest& left, const Digest& right) {
  return left.content == right.content;
}

// Whether the records surely come from one read or pair. Threads keep the order of those, but
// mix the records of reads that share a name.
bool is_one_read(const Group& group) {
  const std::size_t alignments = group.begin->alignments;
  std::array<std::size_t, 2> by_mate{};
  for (auto record = group.begin; record != group.end; ++record) {
    if (record->alignments != alignments) return false;
    ++by_mate[record->second_mate];
  }
  return std::ranges::all_of(by_mate,
                             [&](auto count) { return count == 0 || count == alignments; });
}

// The first record of each sorted group that the other lacks.
Verdict judge_sorted(Group first, Group second) {
  Verdict verdict;
  auto& [first_witness, second_witness] = verdict.witnesses;
  while (first.size() > 0 || second.size() > 0) {
    if (second.size() == 0 || (first.size() > 0 && by_content(*first.begin, *second.begin))) {
      first_witness = first_witness.value_or(std::uint64_t{first.begin++->content});
    } else if (first.size() == 0 || by_content(*second.begin, *first.begin)) {
      second_witness = second_witness.value_or(std::uint64_t{second.begin++->content});
    } else {
      ++first.begin;
      ++second.begin;
    }
  }
  if (first_witness || second_witness) verdict.outcome = Outcome::kDifferent;
  return verdict;
}

Verdict judge_in_any_order(const Group& first, const Group& second) {
  std::sort(first.begin, first.end, by_content);
  std::sort(second.begin, second.end, by_content);
  return judge_sorted(first, second);
}

Verdict judge_in_order(const Group& first, const Group& second) {
  const auto [left, right] =
      std::mismatch(first.begin, first.end, second.begin, second.end, same_content);
  Verdict verdict;
  if (left == first.end && right == second.end) return verdict;
  if (left != first.end) verdict.witnesses[0] = std::uint64_t{left->content};
  if (right != second.end) verdict.witnesses[1] = std::uint64_t{right->content};
  Bucket lefts(left, first.end);
  Bucket rights(right, second.end);
  const Outcome unordered =
      judge_in_any_order({lefts.begin(), lefts.end()}, {rights.begin(), rights.end()}).outcome;
  verdict.outcome = unordered == Outcome::kIdentical ? Outcome::kReordered : Outcome::kDifferent;
  return verdict;
}

}  // namespace

std::string_view name_of(std::string_view record) {
  return record.substr(0, record.find('\t'));
}

Digest digest_of(std::string_view record) {
  static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));
  const std::hash<std::string_view> hash;
  const std::string_view from_flag = after_fields(record, 1);
  return {.name = hash(name_of(record)),
          .content = hash(record) >> (64 - Digest::kContentBits),
          .alignments = printed_alignments(after_fields(from_flag, 3)),
          .second_mate = (leading_number(from_flag) & kSecondMateFlag) != 0,
          .disagrees = false};
}

Bucket& RecordTable::sort_bucket(std::size_t index) {
  Bucket& bucket = buckets_[index];
  // If all reads have one name, one bucket holds them all, and sorting would take half as much
  // again.
  if (!std::is_sorted(bucket.begin(), bucket.end(), by_name)) {
    std::stable_sort(bucket.begin(), bucket.end(), by_name);
  }
  return bucket;
}

Group RecordTable::find(std::uint64_t name) {
  Bucket& bucket = buckets_[name % kBuckets];
  Digest key{};
  key.name = name;
  const auto [begin, end] = std::equal_range(bucket.begin(), bucket.end(), key, by_name);
  return {begin, end};
}

Verdict judge(const Group& first, const Group& second) {
  if (second.size() == 0) return {Outcome::kOnlyInFirst, {std::uint64_t{first.begin->content}, {}}};
  if (first.size() == 0) {
    return {Outcome::kOnlyInSecond, {std::nullopt, std::uint64_t{second.begin->content}}};
  }
  return is_one_read(first) && is_one_read(second) ? judge_in_order(first, second)
                                                   : judge_in_any_order(first, second);
}

}  // namespace gpualign::compare
