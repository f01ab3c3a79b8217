#include "trimming/adapter_census.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpualign::trimming {
namespace {

struct Kit {
  std::string_view name;
  std::string_view adapter;
  std::string_view mate_adapter;
  std::string_view min_length;
};

// The earlier one wins a tie.
constexpr std::array<Kit, 3> kKits = {{{"Illumina", "AGATCGGAAGAGC", "AGATCGGAAGAGC", "20"},
                                       {"Nextera", "CTGTCTCTTATA", "CTGTCTCTTATA", "20"},
                                       {"small RNA", "TGGAATTCTCGG", "GATCGTCGGACT", "18"}}};

// For a shift-and search of all adapters at once: each has 16 bits, one for each of its letters.
constexpr unsigned kBitsPerKit = 16;
constexpr std::uint64_t kFirstLetters = 0x0001'0001'0001;
constexpr auto kLetterBits = [] {
  std::array<std::uint64_t, 256> bits{};
  for (std::size_t kit = 0; kit < kKits.size(); ++kit) {
    for (std::size_t i = 0; i < kKits[kit].adapter.size(); ++i) {
      bits[kKits[kit].adapter[i]] |= std::uint64_t{1} << (kit * kBitsPerKit + i);
    }
  }
  return bits;
}();

}  // namespace

void AdapterCensus::add(std::string_view bases) {
  std::uint64_t prefixes = 0;
  std::uint64_t seen = 0;
  for (const unsigned char base : bases) {
    prefixes = (2 * prefixes + kFirstLetters) & kLetterBits[base];
    seen |= prefixes;
  }
  ++reads_;
  for (std::size_t kit = 0; kit < kKits.size(); ++kit) {
    reads_with_[kit] += seen >> (kit * kBitsPerKit + kKits[kit].adapter.size() - 1) & 1;
  }
}

AdapterCensus& AdapterCensus::operator+=(const AdapterCensus& other) {
  reads_ += other.reads_;
  for (std::size_t kit = 0; kit < kKits.size(); ++kit) reads_with_[kit] += other.reads_with_[kit];
  return *this;
}

AdapterChoice AdapterCensus::choose(bool paired, std::optional<int> quality_base) const {
  const auto* most = std::ranges::max_element(reads_with_);
  const Kit& kit = kKits[most - reads_with_.data()];
  AdapterChoice choice;
  std::string options;
  const auto add_option = [&](std::string_view name, std::string_view value) {
    choice.words.emplace_back(name);
    choice.words.emplace_back(value);
    options += fmt::format("{}{} {}", options.empty() ? "" : " ", name, value);
  };
  if (quality_base) add_option("-q", "20");
  if (quality_base && *quality_base != 33)
    add_option("--quality-base", std::to_string(*quality_base));
  add_option("-O", "1");
  add_option("-a", kit.adapter);
  if (paired) add_option("-A", kit.mate_adapter);
  add_option("-m", kit.min_length);

  const std::string finding =
      *most == 0
          ? fmt::format("no known adapter in the first {} reads and assumes {}'s", reads_, kit.name)
          : fmt::format("the {} adapter in {} of the first {} reads", kit.name, *most, reads_);
  choice.sentence =
      fmt::format("--trim auto found {}, so it acts as --trim \"{}\"", finding, options);
  return choice;
}

}  // namespace gpualign::trimming
