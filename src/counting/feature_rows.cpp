#include "counting/feature_rows.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace gpualign::counting {
namespace {

bool starts_earlier(const Feature& a, const Feature& b) {
  return a.start < b.start;
}

// Not stable, on purpose: this is the order in which featureCounts lists equal starts.
void sort_by_start(std::span<Feature> features) {
  constexpr std::size_t kMostToSelectFrom = 11;
  if (features.size() <= kMostToSelectFrom) {
    for (auto next = features.begin(); next != features.end(); ++next) {
      std::iter_swap(next, std::min_element(next, features.end(), starts_earlier));
    }
    return;
  }
  const std::size_t half = features.size() / 2;
  sort_by_start(features.first(half));
  sort_by_start(features.subspan(half));
  const auto middle = std::rotate(features.begin(), features.begin() + half, features.end());
  std::inplace_merge(features.begin(), middle, features.end(), starts_earlier);
}

// `features` lie on one chromosome. Strands take the order of their first features.
void group_by_strand(std::span<Feature> features) {
  for (auto rest = features.begin(); rest != features.end();) {
    const char strand = rest->strand;
    rest = std::stable_partition(rest, features.end(),
                                 [&](const Feature& feature) { return feature.strand == strand; });
  }
}

// A base counts once for each strand.
std::uint64_t covered_bases(std::span<const Feature> features) {
  std::uint64_t bases = 0;
  std::uint32_t uncovered = 0;
  const Feature* previous = &features.front();
  for (const Feature& feature : features) {
    if (feature.chromosome != previous->chromosome || feature.strand != previous->strand) {
      uncovered = 0;
    }
    const std::uint32_t from = std::max(uncovered, feature.start);
    uncovered = std::max(uncovered, feature.end + 1);
    bases += uncovered - from;
    previous = &feature;
  }
  return bases;
}

std::string describe(const Annotation& annotation, std::span<const Feature> features) {
  std::string row = annotation.genes[features.front().gene];
  const auto add_column = [&](const auto& text_of) {
    char separator = '\t';
    for (const Feature& feature : features) {
      row += std::exchange(separator, ';');
      row += text_of(feature);
    }
  };
  add_column([&](const Feature& feature) { return annotation.chromosomes[feature.chromosome]; });
  add_column([](const Feature& feature) { return std::to_string(feature.start); });
  add_column([](const Feature& feature) { return std::to_string(feature.end); });
  add_column([](const Feature& feature) { return feature.strand; });
  return row + '\t' + std::to_string(covered_bases(features));
}

}  // namespace

std::vector<std::string> describe_rows(const Annotation& annotation, bool row_per_feature) {
  std::vector<std::string> rows;
  if (row_per_feature) {
    rows.reserve(annotation.features.size());
    for (const Feature& one : annotation.features) rows.push_back(describe(annotation, {&one, 1}));
    return rows;
  }
  std::vector<std::vector<Feature>> by_chromosome(annotation.chromosomes.size());
  for (const Feature& one : annotation.features) by_chromosome[one.chromosome].push_back(one);
  std::vector<std::vector<Feature>> by_gene(annotation.genes.size());
  for (std::vector<Feature>& features : by_chromosome) {
    sort_by_start(features);
    for (const Feature& one : features) by_gene[one.gene].push_back(one);
  }
  rows.reserve(by_gene.size());
  for (std::vector<Feature>& features : by_gene) {
    for (auto first = features.begin(); first != features.end();) {
      const auto last = std::find_if(first, features.end(), [&](const Feature& feature) {
        return feature.chromosome != first->chromosome;
      });
      group_by_strand({first, last});
      first = last;
    }
    rows.push_back(describe(annotation, features));
  }
  return rows;
}

}  // namespace gpualign::counting
