#include "simulate/template_text.hpp"

#include <algorithm>
#include <fstream>

#include "gpualign/error.hpp"
#include "simulate/bases.hpp"

namespace gpualign::simulate {

TemplateText::TemplateText(const std::string& fasta_path, std::uint64_t from_offset,
                           std::uint32_t longest_draw, unsigned /*threads*/) {
  std::ifstream file(fasta_path);
  if (!file) throw InputError("cannot open " + fasta_path);
  std::uint64_t start = from_offset;
  const auto end_stretch = [&] {
    if (text_.size() >= start + longest_draw) {
      stretches_.push_back({start, places_});
      places_ += text_.size() - start - longest_draw + 1;
    }
    start = std::max<std::uint64_t>(start, text_.size());
  };
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('>')) line = "N";
    for (const char letter : line) {
      const char base = static_cast<char>(letter & ~0x20);
      if (rotate_base(base, 0) == base) {
        text_.push_back(base);
      } else if (letter != '\r') {
        end_stretch();
      }
    }
  }
  end_stretch();
  if (places_ == 0) {
    throw InputError(fasta_path + " has no gapless stretch of " + std::to_string(longest_draw) +
                     " bases from offset " + std::to_string(from_offset) + " on");
  }
}

void TemplateText::draw(std::span<char> bases, Random& random) const {
  const std::uint64_t place = random.below(places_);
  const Stretch& stretch = *std::prev(std::partition_point(
      stretches_.begin(), stretches_.end(),
      [&](const Stretch& candidate) { return candidate.places_before <= place; }));
  text_.copy(bases.data(), bases.size(), stretch.start + place - stretch.places_before);
}

}  // namespace gpualign::simulate
