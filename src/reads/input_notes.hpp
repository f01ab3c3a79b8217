// What parsing notices about reads that are valid, but probably not what their user thinks.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "reads/input_options.hpp"

namespace gpualign::reads {

// One batch's notes add to another's in any order, with the same result.
class InputNotes {
 public:
  // Qualities and mates' names are checked in the run's first reads, and names in a share of the
  // rest.
  static constexpr std::uint64_t kSampledReads = 4096;
  static constexpr std::uint64_t kNameStride = 64;

  void see_qualities(std::string_view qualities);
  // `number` counts reads or pairs over the whole run.
  void see_oddity(std::uint64_t number, std::string_view name, char byte);
  void see_mates(std::uint64_t number, std::string_view first, std::string_view second);
  void add(const InputNotes& other);

  [[nodiscard]] bool mates_differ() const { return !unlike_mates_.text.empty(); }
  [[nodiscard]] std::vector<std::string> warnings(const InputOptions& options) const;

 private:
  struct Example {
    std::uint64_t number = std::numeric_limits<std::uint64_t>::max();
    std::string text;
  };

  char lowest_quality_ = '\x7F';
  char highest_quality_ = 0;
  std::uint64_t odd_reads_ = 0;
  Example oddity_;
  Example unlike_mates_;
};

}  // namespace gpualign::reads
