// What samtools flagstat and idxstats say of a set of records.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sorting/header.hpp"

namespace gpualign::sorting {

class RecordTally {
 public:
  struct Counts {
    std::uint64_t mapped = 0;
    std::uint64_t unmapped = 0;
  };

  explicit RecordTally(std::size_t references) : by_reference_(references + 1) {}

  // Thread-safe, for runs of encoded records in any order.
  void add(std::string_view records);

  // The rest are for after the last `add`.
  // Of the records that have this reference, or none if it is -1.
  [[nodiscard]] Counts counts(std::int32_t reference) const { return by_reference_[reference + 1]; }
  [[nodiscard]] std::string flagstat_text() const;
  [[nodiscard]] std::string idxstats_text(std::span<const Header::Reference> references) const;

 private:
  // A record's kind is its twelve flags, and two more of flagstat's own.
  static constexpr unsigned kMateElsewhere = 1 << 12;
  static constexpr unsigned kMateElsewhereMapq5 = 1 << 13;
  static constexpr std::size_t kKinds = 1 << 14;

  std::mutex mutex_;
  std::vector<std::uint64_t> by_kind_ = std::vector<std::uint64_t>(kKinds);
  std::vector<Counts> by_reference_;
};

}  // namespace gpualign::sorting
