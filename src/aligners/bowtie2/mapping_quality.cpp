#include "aligners/bowtie2/mapping_quality.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace gpualign::bowtie2 {
namespace {

// Shares are of the span from the minimum to the perfect score. They are floats, as in Bowtie 2:
// 0.8F is a little above 0.8, so a share of exactly 80% falls short of it.
struct UniqueRow {
  float share;  // that the best score reaches
  std::uint8_t end_to_end;
  std::uint8_t local;
};

constexpr std::array<UniqueRow, 7> kUnique = {{{0.8F, 42, 44},
                                               {0.7F, 40, 42},
                                               {0.6F, 24, 41},
                                               {0.5F, 23, 36},
                                               {0.4F, 8, 28},
                                               {0.3F, 3, 24},
                                               {0, 0, 22}}};

// For a best score that is perfect, reaches `high`, reaches `middle`, or does neither.
struct Qualities {
  float high;
  float middle;
  std::array<std::uint8_t, 4> values;
};

struct RivalRow {
  float lead;  // of the best score over the second
  Qualities end_to_end;
  Qualities local;
};

constexpr float kAnyLead = 1e-20F;

constexpr std::array<RivalRow, 11> kRivalled = {{
    {0.9F, {0, 0, {39, 33, 33, 33}}, {0, 0, {40, 40, 40, 40}}},
    {0.8F, {0, 0, {38, 27, 27, 27}}, {0, 0, {39, 39, 39, 39}}},
    {0.7F, {0, 0, {37, 26, 26, 26}}, {0, 0, {38, 38, 38, 38}}},
    {0.6F, {0, 0, {36, 22, 22, 22}}, {0, 0, {37, 37, 37, 37}}},
    {0.5F, {0.84F, 0.68F, {35, 25, 16, 5}}, {0.5F, 0.5F, {35, 25, 25, 20}}},
    {0.4F, {0.84F, 0.68F, {34, 21, 14, 4}}, {0.5F, 0.5F, {34, 21, 21, 19}}},
    {0.3F, {0.88F, 0.67F, {32, 18, 15, 3}}, {0.5F, 0.5F, {33, 18, 18, 16}}},
    {0.2F, {0.88F, 0.67F, {31, 17, 11, 0}}, {0.5F, 0.5F, {32, 17, 17, 12}}},
    {0.1F, {0.88F, 0.67F, {30, 12, 7, 0}}, {0.5F, 0.5F, {31, 14, 14, 9}}},
    {kAnyLead, {0.67F, 0.67F, {6, 6, 6, 2}}, {0.5F, 0.5F, {11, 11, 11, 2}}},
    {0, {0.67F, 0.67F, {1, 1, 1, 0}}, {0.5F, 0.5F, {1, 1, 1, 0}}},
}};

}  // namespace

std::uint8_t mapping_quality(const Scores& scores, bool has_bonus) {
  const std::int64_t span = std::max<std::int64_t>(1, scores.perfect - scores.minimum);
  const auto reaches = [span](std::int64_t value, float share) {
    return static_cast<double>(value) >= static_cast<double>(span) * share;
  };
  const std::int64_t over = scores.best - scores.minimum;
  if (!scores.second) {
    const UniqueRow& row =
        *std::find_if(kUnique.begin(), kUnique.end() - 1,
                      [&](const UniqueRow& each) { return reaches(over, each.share); });
    return has_bonus ? row.local : row.end_to_end;
  }
  const std::int64_t lead = std::abs(std::abs(scores.best) - std::abs(*scores.second));
  const RivalRow& row = *std::ranges::find_if(
      kRivalled, [&](const RivalRow& each) { return reaches(lead, each.lead); });
  const Qualities& qualities = has_bonus ? row.local : row.end_to_end;
  if (over == span) return qualities.values[0];
  if (reaches(over, qualities.high)) return qualities.values[1];
  return qualities.values[reaches(over, qualities.middle) ? 2 : 3];
}

}  // namespace gpualign::bowtie2
