#include "programs/gpualign-simulate/template_text.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "index/fasta/parser.hpp"
#include "io/byte_source.hpp"

namespace gpualign::simulate {

TemplateText::TemplateText(const std::string& fasta_path, std::uint64_t from_offset,
                           std::uint64_t longest_draw, unsigned threads) {
  fasta::ParseOptions options;
  options.threads = threads;
  fasta::Parser parser(options);
  parser.add_file(fasta_path, *open_byte_source(fasta_path, threads));
  fasta::Reference reference = parser.finish();
  text_ = std::move(reference.text);

  const auto& fragments = reference.fragments;
  for (std::size_t i = 0; i < fragments.size(); ++i) {
    const std::uint64_t start = std::max(fragments[i].text_start, from_offset);
    const std::uint64_t end = i + 1 < fragments.size() ? fragments[i + 1].text_start : text_.size();
    if (end < start + longest_draw) continue;
    stretches_.push_back({start, places_});
    places_ += end - start - longest_draw + 1;
  }
  if (places_ == 0) {
    throw InputError(fasta_path + " has no gapless stretch of " + std::to_string(longest_draw) +
                     " bases from offset " + std::to_string(from_offset) + " on");
  }
}

std::uint64_t TemplateText::pick_offset(Random& random) const {
  const std::uint64_t place = random.below(places_);
  const Stretch& stretch = *std::prev(std::partition_point(
      stretches_.begin(), stretches_.end(),
      [&](const Stretch& candidate) { return candidate.places_before <= place; }));
  return stretch.start + place - stretch.places_before;
}

void TemplateText::copy(std::uint64_t offset, std::span<char> bases) const {
  for (char& base : bases) base = "ACGT"[fasta::base_at(text_.words(), offset++)];
}

}  // namespace gpualign::simulate
