// The options of featureCounts that --features takes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpualign::counting {

enum class Strandedness : std::uint8_t { kEither, kSame, kOpposite };

struct FeatureOptions {
  std::vector<std::string> words;  // as given, for the table's first line

  std::string annotation_path;             // -a
  bool saf = false;                        // -F
  std::vector<std::string> types{"exon"};  // -t
  std::string id_attribute = "gene_id";    // -g
  bool row_per_feature = false;            // -f

  Strandedness strandedness = Strandedness::kEither;  // -s
  bool all_overlaps = false;                          // -O
  bool largest_overlap = false;
  std::uint32_t min_overlap = 1;
  bool multi_mapping = false;  // -M
  bool fraction = false;

  unsigned min_mapq = 0;  // -Q
  bool primary_only = false;
  bool ignore_duplicates = false;

  bool paired = false;  // -p
  bool count_read_pairs = false;
  bool both_mapped = false;  // -B
  bool no_chimeras = false;  // -C
};

// Throws InputError, naming the word that is wrong or not supported.
[[nodiscard]] FeatureOptions parse_feature_options(const std::vector<std::string>& words);

}  // namespace gpualign::counting
