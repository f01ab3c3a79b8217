#include "counting/count_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "counting/annotation.hpp"
#include "counting/feature_rows.hpp"

namespace gpualign::counting {
namespace {

constexpr std::array<std::string_view, kStatuses> kStatusNames = {"Assigned",
                                                                  "Unassigned_Unmapped",
                                                                  "Unassigned_Read_Type",
                                                                  "Unassigned_Singleton",
                                                                  "Unassigned_MappingQuality",
                                                                  "Unassigned_Chimera",
                                                                  "Unassigned_FragmentLength",
                                                                  "Unassigned_Duplicate",
                                                                  "Unassigned_MultiMapping",
                                                                  "Unassigned_Secondary",
                                                                  "Unassigned_NonSplit",
                                                                  "Unassigned_NoFeatures",
                                                                  "Unassigned_Overlapping_Length",
                                                                  "Unassigned_Ambiguity"};

std::string describe_guide(std::string_view name) {
  const std::string_view guide = first_word(name);
  name.remove_prefix(guide.size());
  while (!name.empty() && is_whitespace(name.front())) name.remove_prefix(1);
  return fmt::format("{}\t{}", guide, name.empty() ? guide : first_word(name));
}

std::string with_labels(std::string heading, std::span<const Column> columns) {
  for (const Column& column : columns) heading += '\t' + without_control_bytes(column.label);
  return heading + '\n';
}

std::uint64_t checksum(std::span<const std::string> texts) {
  uLong sum = 0;
  for (const std::string& text : texts) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(text.c_str()), text.size() + 1);
  }
  return sum;
}

}  // namespace

CountTable::CountTable(std::span<const std::string> references) : heading_("sgRNA\tGene") {
  rows_.reserve(references.size());
  for (const std::string& name : references) rows_.push_back(describe_guide(name));
  fingerprint_ = checksum(rows_);
}

CountTable::CountTable(std::span<const std::string> references, const FeatureOptions& options,
                       unsigned threads) {
  const Annotation annotation = read_annotation(options, threads);
  rows_ = describe_rows(annotation, options.row_per_feature);
  fingerprint_ = checksum(options.words) << 32 | checksum(rows_);
  features_.emplace(Features{options, {annotation, options.row_per_feature, references}});
  heading_ =
      without_control_bytes(fmt::format("# Program:gpualign v{}; Command:\"{}\"", GPUALIGN_VERSION,
                                        fmt::join(options.words, "\" \""))) +
      "\nGeneid\tChr\tStart\tEnd\tStrand\tLength";
  if (!references.empty() && !features_->index.covers_a_reference()) {
    warning_ = fmt::format(
        "{}: no feature lies on a reference of the index, so all counts will be 0; the annotation "
        "has names like '{}', and the index like '{}'",
        input_label(options.annotation_path), excerpt(annotation.chromosomes[0]),
        excerpt(first_word(references.front())));
  }
}

void CountTable::check_pairing(bool reads_are_paired) const {
  if (!features_ || features_->options.paired == reads_are_paired) return;
  throw InputError(reads_are_paired ? "--features: the reads are paired; add -p to count mates, or "
                                      "-p --countReadPairs to count pairs"
                                    : "--features: -p is given, but the reads are not paired");
}

std::string CountTable::table_text(std::span<const Column> columns) const {
  std::string text = with_labels(heading_, columns);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    text += rows_[row];
    for (const Column& column : columns) {
      const std::uint64_t count = column.counts.rows[row];
      text += '\t';
      text += count % SampleCounts::kOneRead != 0
                  ? fmt::format("{:.2f}", static_cast<double>(count) / SampleCounts::kOneRead)
                  : fmt::to_string(count / SampleCounts::kOneRead);
    }
    text += '\n';
  }
  return text;
}

std::string CountTable::summary_text(std::span<const Column> columns) {
  std::string text = with_labels("Status", columns);
  for (std::size_t status = 0; status < kStatuses; ++status) {
    text += kStatusNames[status];
    for (const Column& column : columns)
      text += fmt::format("\t{}", column.counts.statuses[status]);
    text += '\n';
  }
  return text;
}

std::string CountTable::store(const SampleCounts& counts) const {
  return counts_to_text(counts, fingerprint_);
}

std::optional<SampleCounts> CountTable::restore(std::string_view text) const {
  return counts_from_text(text, rows(), fingerprint_);
}

}  // namespace gpualign::counting
