#include "programs/gpualign-simulate/reads.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "io/file_roles.hpp"
#include "programs/gpualign-simulate/bases.hpp"
#include "programs/gpualign-simulate/block_writer.hpp"
#include "programs/gpualign-simulate/random.hpp"
#include "programs/gpualign-simulate/template_text.hpp"

namespace gpualign::simulate {
namespace {

constexpr std::uint64_t kBlockReads = 16384;
constexpr std::uint64_t kMoleculeKey = ~std::uint64_t{0};  // no block has this number

bool has_fragments(const ReadOptions& options) {
  return !options.mate_path.empty() || !options.adapter.empty();
}

std::uint64_t longest_fragment(const ReadOptions& options) {
  return has_fragments(options) ? options.max_fragment : options.length;
}

// The most bases that one fragment's deletions may take, so that it stays within its stretch.
std::uint64_t deletion_room(const ReadOptions& options) {
  return options.indel_rate > 0 ? 50 + longest_fragment(options) / 4 : 0;
}

// Gives bases their qualities, and errors as often as those qualities say, times one factor that
// makes the mean error rate the one asked for.
class Sequencer {
 public:
  Sequencer(std::uint32_t length, double error_rate) : length_(length) {
    for (const double noise : kNoiseByGrade) {
      for (std::uint32_t cycle = 0; cycle < length; ++cycle) {
        qualities_.push_back(
            quality_quantiles(noise * (0.5 + static_cast<double>(cycle) / length)));
      }
    }
    double nominal_rate = 0;
    for (const Quantiles& quantiles : qualities_) {
      for (const std::uint8_t quality : quantiles) nominal_rate += nominal_error(quality);
    }
    nominal_rate /= static_cast<double>(qualities_.size() * kQuantileCount);
    for (unsigned quality = 0; quality <= kTopQuality; ++quality) {
      const double error = std::min(0.75, nominal_error(quality) * error_rate / nominal_rate);
      error_thresholds_[quality] = static_cast<std::uint32_t>(error * 0x1p24);
    }
  }

  void sequence(char* bases, char* qualities, Random& random) const {
    const Quantiles* quantiles = &qualities_[random.below(kNoiseByGrade.size()) * length_];
    std::uint64_t bits = 0;
    for (std::uint32_t cycle = 0; cycle < length_; ++cycle, bits >>= 32) {
      if (cycle % 2 == 0) bits = random.next();
      const std::uint8_t quality = quantiles[cycle][bits & 0xff];
      qualities[cycle] = static_cast<char>('!' + quality);
      if (((bits >> 8) & 0xffffff) < error_thresholds_[quality]) {
        const bool no_call = quality == kBottomQuality && random.chance(0.1);
        bases[cycle] = no_call ? 'N' : other_base(bases[cycle], random);
      }
    }
  }

 private:
  static constexpr unsigned kBottomQuality = 2;
  static constexpr unsigned kTopQuality = 41;
  static constexpr std::size_t kQuantileCount = 256;
  // The share of poor calls in a read of each, equally likely, grade. A few reads hold most.
  static constexpr std::array<double, 8> kNoiseByGrade = {0.02, 0.02, 0.03, 0.03,
                                                          0.05, 0.08, 0.14, 0.30};
  using Quantiles = std::array<std::uint8_t, kQuantileCount>;

  static double nominal_error(unsigned quality) { return std::pow(10.0, -0.1 * quality); }

  // Poor calls spread evenly over qualities 2-25; the others crowd towards the top.
  static Quantiles quality_quantiles(double poor_share) {
    Quantiles quantiles{};
    for (std::size_t i = 0; i < kQuantileCount; ++i) {
      const double rank = (static_cast<double>(i) + 0.5) / kQuantileCount;
      const double from_top = (1 - rank) / (1 - poor_share);
      quantiles[i] = static_cast<std::uint8_t>(
          rank < poor_share ? kBottomQuality + 24 * rank / poor_share
                            : kTopQuality + 0.99 - 12 * from_top * from_top * from_top);
    }
    return quantiles;
  }

  std::uint32_t length_;
  std::vector<Quantiles> qualities_;  // by grade, then cycle
  std::array<std::uint32_t, kTopQuality + 1> error_thresholds_{};
};

class ReadMaker {
 public:
  ReadMaker(const ReadOptions& options, const TemplateText& text)
      : options_(options),
        text_(text),
        sequencer_(options.length, options.error_rate),
        adapters_{options.adapter,
                  options.mate_adapter.empty() ? options.adapter : options.mate_adapter},
        name_prefix_("@SIM" + std::to_string(options.seed) + ".") {}

  void make_block(std::size_t block, std::span<ByteBuffer> texts) const {
    Random random = Random(options_.seed).branch(block);
    const bool paired = texts.size() == 2;
    const std::uint64_t end = std::min(options_.count, (block + 1) * kBlockReads);
    std::string fragment;
    for (std::uint64_t number = block * kBlockReads + 1; number <= end; ++number) {
      Random shared = molecule_of(number);
      Random& molecule = options_.duplicate_share > 0 ? shared : random;
      fragment.resize(has_fragments(options_) ? fragment_length(molecule) : options_.length);
      if (molecule.chance(options_.foreign_share)) {
        fill_random(fragment, molecule);
      } else {
        draw_fragment(fragment, molecule);
      }
      const std::size_t first_end = molecule.below(2);
      for (std::size_t mate = 0; mate < texts.size(); ++mate) {
        const std::string_view suffix = !paired ? "\n" : mate == 0 ? "/1\n" : "/2\n";
        append_name(number, suffix, texts[mate]);
        append_read(fragment, mate != first_end, adapters_[mate], random, texts[mate]);
      }
    }
  }

 private:
  // The draws that make a read's fragment. A duplicate takes those of an earlier read.
  Random molecule_of(std::uint64_t number) const {
    const Random molecules = Random(options_.seed).branch(kMoleculeKey);
    Random random = molecules.branch(number);
    while (number > 1 && random.chance(options_.duplicate_share)) {
      number = random.between(1, number - 1);
      random = molecules.branch(number);
    }
    return random;
  }

  // Triangular, most often in the middle of the range.
  std::size_t fragment_length(Random& random) const {
    const std::uint64_t first = random.between(options_.min_fragment, options_.max_fragment);
    return (first + random.between(options_.min_fragment, options_.max_fragment)) / 2;
  }

  void draw_fragment(std::span<char> bases, Random& random) const {
    std::uint64_t offset = text_.pick_offset(random);
    std::uint64_t room = deletion_room(options_);
    while (!bases.empty()) {
      const std::size_t intact = bases_before_indel(bases.size(), random);
      text_.copy(offset, bases.first(intact));
      offset += intact;
      bases = bases.subspan(intact);
      if (bases.empty()) break;
      std::uint64_t length = 1;
      while (random.chance(options_.indel_extension)) ++length;
      if (random.chance(0.5)) {
        length = std::min(length, bases.size());
        fill_random(bases.first(length), random);
        bases = bases.subspan(length);
      } else {
        length = std::min(length, room);
        offset += length;
        room -= length;
      }
    }
  }

  // Geometric, from 1 to `most`. Without indels it draws nothing, which keeps a seed's reads.
  std::size_t bases_before_indel(std::size_t most, Random& random) const {
    if (options_.indel_rate == 0) return most;
    const double count = 1 + std::log1p(-random.uniform(0, 1)) / std::log1p(-options_.indel_rate);
    return static_cast<std::size_t>(std::min(count, static_cast<double>(most)));
  }

  void append_name(std::uint64_t number, std::string_view suffix, ByteBuffer& text) const {
    constexpr std::size_t kMaxDigits = 20;
    text.append(name_prefix_);
    char* digits = text.room(kMaxDigits);
    text.end_at(std::to_chars(digits, digits + kMaxDigits, number).ptr);
    text.append(suffix);
  }

  void append_read(std::string_view fragment, bool from_far_end, std::string_view adapter,
                   Random& random, ByteBuffer& text) const {
    const std::size_t length = options_.length;
    char* bases = text.room(2 * length + 4);
    std::size_t filled = std::min(length, fragment.size());
    fragment.copy(bases, filled, from_far_end ? fragment.size() - filled : 0);
    if (from_far_end) reverse_complement({bases, filled});
    filled += adapter.copy(bases + filled, length - filled);
    fill_random({bases + filled, length - filled}, random);
    char* qualities = std::copy_n("\n+\n", 3, bases + length);
    sequencer_.sequence(bases, qualities, random);
    qualities[length] = '\n';
    text.end_at(qualities + length + 1);
  }

  const ReadOptions& options_;
  const TemplateText& text_;
  Sequencer sequencer_;
  std::array<std::string, 2> adapters_;
  std::string name_prefix_;
};

}  // namespace

void write_reads(const ReadOptions& options, unsigned threads) {
  std::vector<std::string> paths = {options.path};
  if (!options.mate_path.empty()) paths.push_back(options.mate_path);
  if (!options.mate_adapter.empty() && (options.adapter.empty() || paths.size() == 1)) {
    throw InputError("--mate-adapter needs --adapter and --mates");
  }
  const std::uint32_t shortest = options.adapter.empty() ? options.length : 1;
  if (has_fragments(options) &&
      (options.min_fragment < shortest || options.min_fragment > options.max_fragment)) {
    throw InputError(
        "--min-fragment must lie between --length and --max-fragment; with --adapter it may be "
        "below --length");
  }
  FileRoles roles;
  roles.add_input("the reference", options.reference_path);
  for (const std::string& path : paths) roles.add_output("the output", path);
  const TemplateText text(options.reference_path, options.from_offset,
                          longest_fragment(options) + deletion_room(options), threads);
  const ReadMaker maker(options, text);
  write_blocks(
      paths, (options.count + kBlockReads - 1) / kBlockReads, threads,
      [&](std::size_t block, std::span<ByteBuffer> texts) { maker.make_block(block, texts); },
      options.gzip_level);
}

}  // namespace gpualign::simulate
