// Trims and filters reads as cutadapt 5.2 does.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "trimming/adapter_search.hpp"
#include "trimming/options.hpp"
#include "trimming/statistics.hpp"

namespace gpualign::trimming {

// As it stands in its file, without the '@' or '>' and without line ends.
struct RawRead {
  std::string_view name;
  std::string_view bases;
  std::string_view qualities;  // as long as the bases; empty for FASTA
};

// For one thread. It takes some microseconds to make, and allocates nothing for most reads.
class Trimmer {
 public:
  // The options must outlive it.
  explicit Trimmer(const TrimOptions& options);

  // Narrows the bases and qualities to the part that stays. False: the read or pair is discarded.
  [[nodiscard]] bool trim(RawRead& read);
  [[nodiscard]] bool trim(RawRead& first, RawRead& second);

  [[nodiscard]] const TrimStatistics& statistics() const { return statistics_; }

 private:
  struct Searches {
    AdapterSearch first;
    std::optional<AdapterSearch> second;
  };
  struct Finding;

  // Gives the filters that the trimmed read fails, one bit for each.
  unsigned trim_mate(unsigned mate, RawRead& read);
  void trim_by_quality(unsigned mate, RawRead& read);
  bool remove_best_adapter(unsigned mate, RawRead& read);
  [[nodiscard]] unsigned failed_filters(unsigned mate, const RawRead& read, bool trimmed) const;
  bool count(unsigned failed);

  const TrimOptions& options_;
  std::array<std::vector<Searches>, 2> searches_;
  // The filters that discard a pair if its first mate fails them, or its second. Any does if both
  // do.
  std::array<unsigned, 2> decisive_{};
  TrimStatistics statistics_;
};

}  // namespace gpualign::trimming
