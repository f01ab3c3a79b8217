// Adapters, and cutadapt's notation for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualign::trimming {

// The end of the read that goes with a match: -g, -a and -b.
enum class Side : std::uint8_t { kFront, kBack, kEither };

// Where a match may lie: S, XS or SX, ^S or S$.
enum class Placement : std::uint8_t { kRegular, kNonInternal, kAnchored };

struct SearchSettings {
  double max_errors = 0.1;  // a rate if below 1, else a count
  int min_overlap = 3;
  bool indels = true;
  bool adapter_wildcards = true;
  bool read_wildcards = false;
};

// One sequence to search for: a whole adapter, or half of a linked one.
struct AdapterPart {
  std::string sequence;  // upper case
  Side side = Side::kBack;
  Placement placement = Placement::kRegular;
  double error_rate = 0;
  int min_overlap = 1;  // at most the length
  bool indels = true;
  bool wildcards = false;  // it has letters other than ACGT, and they are not literal
  bool read_wildcards = false;
  bool anywhere = false;
  bool rightmost = false;
  bool required = false;  // for halves

  [[nodiscard]] int max_errors() const {
    return static_cast<int>(error_rate * static_cast<double>(sequence.size()));
  }
};

struct Adapter {
  std::string name;  // empty if the user gave none
  AdapterPart first;
  std::optional<AdapterPart> second;  // the 3' half of a linked adapter
};

// The adapters that one value of -a, -g or -b stands for. A file that it names is added to `files`.
[[nodiscard]] std::vector<Adapter> parse_adapters(std::string_view text, Side side,
                                                  const SearchSettings& settings,
                                                  std::vector<std::string>& files);

}  // namespace gpualign::trimming
