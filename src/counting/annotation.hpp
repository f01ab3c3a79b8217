// The features of a GTF, GFF or SAF file.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "counting/feature_options.hpp"

namespace gpualign::counting {

// Numbers names in order of first appearance.
class NameTable {
 public:
  NameTable() = default;
  NameTable(NameTable&&) = default;  // a copy's keys would point into the original

  std::uint32_t add(std::string_view name);
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;
  [[nodiscard]] const std::string& operator[](std::uint32_t number) const { return names_[number]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

struct Feature {
  std::uint32_t gene;
  std::uint32_t chromosome;
  std::uint32_t start;  // from 1
  std::uint32_t end;    // included
  char strand;          // '+', '-' or '.'
};

struct Annotation {
  NameTable genes;
  NameTable chromosomes;
  std::vector<Feature> features;  // in the file's order; never empty
};

// The file may be compressed. Throws InputError with the line and the cause.
[[nodiscard]] Annotation read_annotation(const FeatureOptions& options, unsigned threads);

}  // namespace gpualign::counting
