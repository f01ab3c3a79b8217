// All records of a file in 16 bytes each, and the judgement of one read from two such tables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace gpualign::compare {

struct Digest {
  static constexpr unsigned kContentBits = 44;
  static constexpr unsigned kAlignmentBits = 18;

  std::uint64_t name;                         // hash of QNAME
  std::uint64_t content : kContentBits;       // hash of the whole record
  std::uint64_t alignments : kAlignmentBits;  // how many its read has in the file; 0 if unknown
  std::uint64_t second_mate : 1;
  std::uint64_t disagrees : 1;  // set on a name's first record once that is found
};
static_assert(sizeof(Digest) == 16);

[[nodiscard]] std::string_view name_of(std::string_view record);
[[nodiscard]] Digest digest_of(std::string_view record);

// A deque grows without copying and without spare room.
using Bucket = std::deque<Digest>;

// The records of one name.
struct Group {
  Bucket::iterator begin, end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

// Split by name into buckets, which can be sorted at once and with little extra memory.
class RecordTable {
 public:
  static constexpr std::size_t kBuckets = 256;

  void add(const Digest& digest) { buckets_[digest.name % kBuckets].push_back(digest); }

  // Sorts by name. Each name's records keep their order.
  Bucket& sort_bucket(std::size_t index);

  // Needs sorted buckets.
  [[nodiscard]] Group find(std::uint64_t name);

 private:
  std::vector<Bucket> buckets_{kBuckets};
};

enum class Outcome : std::uint8_t {
  kIdentical,
  kDifferent,
  kReordered,
  kOnlyInFirst,
  kOnlyInSecond,
};

struct Verdict {
  Outcome outcome = Outcome::kIdentical;
  // For each file, the content of a record that shows the difference, if it has one.
  std::array<std::optional<std::uint64_t>, 2> witnesses;
};

// May reorder the groups, but gives the same verdict when it is called again.
[[nodiscard]] Verdict judge(const Group& first, const Group& second);

}  // namespace gpualign::compare
