#include "programs/gpualign-simulate/genome.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "programs/gpualign-simulate/bases.hpp"
#include "programs/gpualign-simulate/block_writer.hpp"
#include "programs/gpualign-simulate/random.hpp"

namespace gpualign::simulate {
namespace {

constexpr std::size_t kLineLength = 60;
constexpr std::size_t kBlockLength = kLineLength << 15;
constexpr std::uint64_t kMinSequenceLength = 1000;

// Human chromosomes 1-22, X and Y in Mbp: the proportions of the sequences.
constexpr std::array<std::uint64_t, 24> kChromosomeSizes = {249, 242, 198, 190, 182, 171, 159, 145,
                                                            138, 134, 135, 133, 114, 107, 102, 90,
                                                            83,  80,  59,  64,  47,  51,  156, 57};

enum class Element { kUnique, kAlu, kL1, kSimpleRepeat, kSatellite, kDuplication };

struct ElementKind {
  Element element;
  double share;  // of the bases outside gaps
  std::uint64_t min_length;
  std::uint64_t max_length;

  [[nodiscard]] double copies_per_base() const {
    return 2 * share / static_cast<double>(min_length + max_length);
  }
};

constexpr std::size_t kAluLength = 300;
constexpr std::size_t kL1Length = 6000;
constexpr std::size_t kSatelliteUnitLength = 171;

enum Stream : std::uint64_t { kFamilyStream, kDuplicationStream, kBlockStream, kGapStream };

// The consensus sequences of a repeat family's subfamilies.
std::vector<std::string> make_family(std::size_t length, unsigned subfamilies, double divergence,
                                     Random& random) {
  std::string root(length, 'A');
  fill_random(root, random);
  std::vector<std::string> family(subfamilies, root);
  for (std::string& consensus : family) mutate(consensus, divergence, random);
  return family;
}

void tile(std::span<char> bases, std::string_view unit) {
  for (std::size_t i = 0; i < bases.size(); ++i) bases[i] = unit[i % unit.size()];
}

// Fills sequence with a random succession of unique stretches and repeat copies.
class Composer {
 public:
  Composer(std::uint64_t genome_length, Random root)
      : duplication_root_(root.branch(kDuplicationStream)) {
    // The long elements shrink with a small genome, or it would have none or little else.
    const std::uint64_t longest = std::clamp<std::uint64_t>(genome_length / 200, 100, 40'000);
    kinds_ = {{Element::kUnique, 0.675, 100, 2000},
              {Element::kAlu, 0.10, kAluLength - 60, kAluLength},
              {Element::kL1, 0.16, 100, 1600},
              {Element::kL1, 0.01, 1600, kL1Length},
              {Element::kSimpleRepeat, 0.005, 20, 120},
              {Element::kSatellite, 0.01, longest / 10, longest},
              {Element::kDuplication, 0.04, longest / 2, longest / 2}};
    for (const ElementKind& kind : kinds_) copies_per_base_ += kind.copies_per_base();
    constexpr double kCopiesPerDuplicatedSegment = 3;
    duplicated_segments_ = 1 + static_cast<std::uint64_t>(static_cast<double>(genome_length) *
                                                          kinds_.back().copies_per_base() /
                                                          kCopiesPerDuplicatedSegment);

    Random random = root.branch(kFamilyStream);
    alus_ = make_family(kAluLength, 8, 0.015, random);
    l1s_ = make_family(kL1Length, 16, 0.04, random);
    satellites_ = make_family(kSatelliteUnitLength, 32, 0.10, random);
    for (auto* family : {&alus_, &l1s_}) {
      for (std::string& consensus : *family) std::fill_n(consensus.rbegin(), 18, 'A');
    }
  }

  void fill(std::span<char> bases, Random& random, bool within_duplication = false) const {
    while (!bases.empty()) {
      const ElementKind& kind = pick_kind(random);
      if (within_duplication && kind.element == Element::kDuplication) continue;
      const std::size_t length =
          std::min<std::size_t>(random.between(kind.min_length, kind.max_length), bases.size());
      fill_element(kind.element, bases.first(length), random);
      bases = bases.subspan(length);
    }
  }

 private:
  const ElementKind& pick_kind(Random& random) const {
    double rest = random.uniform(0, copies_per_base_);
    for (const ElementKind& kind : kinds_) {
      rest -= kind.copies_per_base();
      if (rest < 0) return kind;
    }
    return kinds_.front();
  }

  void fill_element(Element element, std::span<char> bases, Random& random) const {
    switch (element) {
      case Element::kUnique: fill_random(bases, random); return;
      case Element::kAlu:
      case Element::kL1: {
        // Copies lose their 5' ends, as real ones do.
        const auto& family = element == Element::kAlu ? alus_ : l1s_;
        const std::string& consensus = family[random.below(family.size())];
        std::copy_n(consensus.rbegin(), bases.size(), bases.rbegin());
        mutate(bases, random.uniform(0.02, 0.18), random);
        break;
      }
      case Element::kSimpleRepeat: {
        std::string unit(random.between(1, 6), 'A');
        fill_random(unit, random);
        tile(bases, unit);
        mutate(bases, random.uniform(0, 0.08), random);
        break;
      }
      case Element::kSatellite:
        tile(bases, satellites_[random.below(satellites_.size())]);
        mutate(bases, random.uniform(0.01, 0.08), random);
        break;
      case Element::kDuplication: {
        // Copies of a segment are made from the same stream, so no block needs another.
        Random segment = duplication_root_.branch(random.below(duplicated_segments_));
        fill(bases, segment, true);
        mutate(bases, random.uniform(0.001, 0.03), random);
        break;
      }
    }
    if (random.chance(0.5)) reverse_complement(bases);
  }

  std::vector<ElementKind> kinds_;
  double copies_per_base_ = 0;
  Random duplication_root_;
  std::uint64_t duplicated_segments_ = 0;
  std::vector<std::string> alus_;
  std::vector<std::string> l1s_;
  std::vector<std::string> satellites_;
};

struct Block {
  unsigned sequence;
  std::uint64_t sequence_length;
  std::uint64_t start;
};

std::vector<Block> plan_blocks(const GenomeOptions& options) {
  const auto size_of = [](unsigned i) { return kChromosomeSizes[i % kChromosomeSizes.size()]; };
  std::uint64_t size_left = 0;
  for (unsigned i = 0; i < options.sequences; ++i) size_left += size_of(i);

  std::vector<Block> blocks;
  std::uint64_t length_left = options.length;
  for (unsigned i = 0; i < options.sequences; ++i) {
    const std::uint64_t length = length_left * size_of(i) / size_left;
    length_left -= length;
    size_left -= size_of(i);
    for (std::uint64_t start = 0; start < length; start += kBlockLength) {
      blocks.push_back({i, length, start});
    }
  }
  return blocks;
}

// Telomeres, a centromere and scattered gaps: about 1% of each sequence.
void cut_gaps(const Block& block, std::span<char> bases, Random random) {
  const auto cut = [&](std::uint64_t start, std::uint64_t length) {
    const std::uint64_t from = std::max(start, block.start);
    const std::uint64_t to = std::min(start + length, block.start + bases.size());
    if (from < to) std::fill_n(&bases[from - block.start], to - from, 'N');
  };
  const std::uint64_t length = block.sequence_length;
  const std::uint64_t telomere = std::min<std::uint64_t>(length / 1000, 10'000);
  cut(0, telomere);
  cut(length - telomere, telomere);
  cut(random.between(length / 5, length / 2), length / 150);
  for (std::uint64_t gaps = 1 + length / 5'000'000; gaps > 0; --gaps) {
    const std::uint64_t start = random.below(length);
    cut(start, random.between(1, 1 + 2 * telomere));
  }
}

}  // namespace

void write_genome(const GenomeOptions& options, unsigned threads) {
  if (options.length < kMinSequenceLength * options.sequences) {
    throw InputError("a genome of " + std::to_string(options.sequences) +
                     " sequences needs a length of at least " +
                     std::to_string(kMinSequenceLength * options.sequences));
  }
  const Random root(options.seed);
  const Composer composer(options.length, root);
  const std::vector<Block> blocks = plan_blocks(options);

  const auto make_block = [&](std::size_t number, std::span<ByteBuffer> texts) {
    const Block& block = blocks[number];
    ByteBuffer storage;
    storage.resize(std::min<std::uint64_t>(kBlockLength, block.sequence_length - block.start));
    const std::span<char> bases(storage.data(), storage.size());
    Random random = root.branch(kBlockStream).branch(number);
    composer.fill(bases, random);
    cut_gaps(block, bases, root.branch(kGapStream).branch(block.sequence));

    ByteBuffer& text = texts.front();
    if (block.start == 0) text.append(">chr" + std::to_string(block.sequence + 1) + "\n");
    for (std::size_t start = 0; start < bases.size(); start += kLineLength) {
      text.append(storage.view().substr(start, kLineLength));
      text.append("\n");
    }
  };
  write_blocks({options.path}, blocks.size(), threads, make_block);
}

}  // namespace gpualign::simulate
