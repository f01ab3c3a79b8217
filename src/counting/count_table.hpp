// The rows of a count table and its layout: MAGeCK's, with a row for each reference, or
// featureCounts'. It is made once, and shared by all samples and threads.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "counting/feature_index.hpp"
#include "counting/feature_options.hpp"
#include "counting/sample_counts.hpp"

namespace gpualign::counting {

struct Column {
  std::string label;
  SampleCounts counts;
};

class CountTable {
 public:
  struct Features {
    FeatureOptions options;
    FeatureIndex index;
  };

  // `references` are the whole names, in the order of the records' reference numbers.
  explicit CountTable(std::span<const std::string> references);
  // Reads the annotation. Throws InputError.
  CountTable(std::span<const std::string> references, const FeatureOptions& options,
             unsigned threads);

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] const std::optional<Features>& features() const { return features_; }

  // Throws InputError if -p does not fit the reads.
  void check_pairing(bool reads_are_paired) const;
  // For the user; empty if there is none.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  [[nodiscard]] std::string table_text(std::span<const Column> columns) const;
  // In the layout of featureCounts' .summary.
  [[nodiscard]] static std::string summary_text(std::span<const Column> columns);

  // For --resume. `restore` gives nothing for text that is damaged or has other rows or options.
  [[nodiscard]] std::string store(const SampleCounts& counts) const;
  [[nodiscard]] std::optional<SampleCounts> restore(std::string_view text) const;

 private:
  std::string heading_;            // up to the first sample's label
  std::vector<std::string> rows_;  // up to the first sample's count
  std::optional<Features> features_;
  std::string warning_;
  std::uint64_t fingerprint_ = 0;  // of the rows and the options
};

}  // namespace gpualign::counting
