// --trim auto: chooses the adapter from the first reads, as Trim Galore does.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualign::trimming {

struct AdapterChoice {
  std::vector<std::string> words;  // for parse_trim_options
  std::string sentence;            // what was chosen and why, without a line end
};

class AdapterCensus {
 public:
  // Give it this many reads, or first mates, from the start of the first file.
  static constexpr std::uint64_t kSampleReads = 999'999;

  void add(std::string_view bases);
  AdapterCensus& operator+=(const AdapterCensus& other);
  [[nodiscard]] std::uint64_t reads() const { return reads_; }

  // `quality_base` is 33 or 64, or nothing for reads without qualities.
  [[nodiscard]] AdapterChoice choose(bool paired, std::optional<int> quality_base) const;

 private:
  std::uint64_t reads_ = 0;
  std::array<std::uint64_t, 3> reads_with_{};  // by kit
};

}  // namespace gpualign::trimming
