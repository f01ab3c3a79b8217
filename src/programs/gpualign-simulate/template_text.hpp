// The part of a reference that reads are drawn from.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "index/fasta/packed_text.hpp"
#include "programs/gpualign-simulate/random.hpp"

namespace gpualign::simulate {

class TemplateText {
 public:
  // Keeps the gapless stretches, from base `from_offset` on, that can hold `longest_draw` bases.
  TemplateText(const std::string& fasta_path, std::uint64_t from_offset, std::uint64_t longest_draw,
               unsigned threads);

  // A uniformly chosen offset from which `longest_draw` bases lie within one stretch.
  [[nodiscard]] std::uint64_t pick_offset(Random& random) const;
  void copy(std::uint64_t offset, std::span<char> bases) const;

 private:
  struct Stretch {
    std::uint64_t start;
    std::uint64_t places_before;
  };

  fasta::PackedText text_;
  std::vector<Stretch> stretches_;
  std::uint64_t places_ = 0;
};

}  // namespace gpualign::simulate
