#include "aligners/bowtie2/summary.hpp"

#include <fmt/format.h>

#include "gpualign/aligners/bowtie2/result.hpp"

namespace gpualign::bowtie2 {
namespace {

using std::uint64_t;

uint64_t total(const Summary::Tally& tally) {
  return tally[0] + tally[1] + tally[2];
}

double percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string line(int indent, uint64_t part, uint64_t whole, std::string_view what) {
  return fmt::format("{:{}}{} ({:.2f}%) {}\n", "", indent, part, percent(part, whole), what);
}

std::string lines(int indent, const Summary::Tally& tally, const std::string& verb) {
  return line(indent, tally[0], total(tally), verb + " 0 times") +
         line(indent, tally[1], total(tally), verb + " exactly 1 time") +
         line(indent, tally[2], total(tally), verb + " >1 times");
}

}  // namespace

void Summary::count(const Result& result) {
  const auto found = [&](u32 mate) {
    return result.printed[mate] == 0 ? 0 : result.second[mate] == Result::kNoScore ? 1 : 2;
  };
  if (result.kind == Result::Kind::kUnpaired) {
    ++unpaired[found(0)];
    return;
  }
  ++concordant[result.kind == Result::Kind::kConcordant ? found(0) : 0];
  if (result.kind == Result::Kind::kDiscordant) ++discordant;
  if (result.kind == Result::Kind::kMixed) {
    ++mates[found(0)];
    ++mates[found(1)];
  }
}

Summary& Summary::operator+=(const Summary& other) {
  for (std::size_t i = 0; i < unpaired.size(); ++i) {
    unpaired[i] += other.unpaired[i];
    concordant[i] += other.concordant[i];
    mates[i] += other.mates[i];
  }
  discordant += other.discordant;
  return *this;
}

std::string Summary::text(const PairPolicy& policy) const {
  const uint64_t pairs = total(concordant);
  const uint64_t singles = total(unpaired);
  const uint64_t reads = pairs + singles;
  std::string text = fmt::format("{} reads{}\n", reads, reads > 0 ? "; of these:" : "");
  if (pairs > 0) {
    text += line(2, pairs, reads, "were paired; of these:");
    text += lines(4, concordant, "aligned concordantly");
    if (policy.discordant) {
      text += fmt::format("    ----\n    {} pairs aligned concordantly 0 times; of these:\n",
                          concordant[0]);
      text += line(6, discordant, concordant[0], "aligned discordantly 1 time");
    }
    if (policy.mixed) {
      text += fmt::format(
          "    ----\n    {} pairs aligned 0 times concordantly or discordantly; of these:\n"
          "      {} mates make up the pairs; of these:\n",
          concordant[0] - discordant, total(mates));
      text += lines(8, mates, "aligned");
    }
  }
  if (singles > 0) {
    text += line(2, singles, reads, "were unpaired; of these:") + lines(4, unpaired, "aligned");
  }
  const uint64_t ends = 2 * pairs + singles;
  return text + fmt::format("{:.2f}% overall alignment rate\n",
                            percent(ends - mates[0] - unpaired[0], ends));
}

}  // namespace gpualign::bowtie2
