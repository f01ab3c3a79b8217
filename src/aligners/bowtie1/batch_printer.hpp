// Applies the reporting rules to search results and hands what is printed to the output.
#pragma once

#include <array>
#include <vector>

#include "aligners/bowtie1/deferred_rows.hpp"
#include "aligners/bowtie1/diagnosis.hpp"
#include "aligners/bowtie1/formatter.hpp"
#include "aligners/bowtie1/summary.hpp"

namespace gpualign::bowtie1 {

// What the batches of one sample share.
struct SampleSearch {
  const IndexImage& index;
  Backend& backend;
  const SearchPlan& plan;
  const Formatter& formatter;
  Diagnosis& diagnosis;
};

class BatchPrinter {
 public:
  BatchPrinter(const SampleSearch& sample, BatchWriter& out)
      : sample_(sample), plan_(sample.plan), out_(out) {}

  // Prints the first reads of `results`, which belong to `reads`. All must be finished.
  void print(ReadSpan reads, const SearchResults& results);

  [[nodiscard]] const ReadCounts& counts() const { return counts_; }

 private:
  struct Spot {
    std::uint32_t reference;
    std::uint32_t position;
  };

  // The read or pair in hand.
  struct Subject {
    ReadView mates[2];
    bool paired;
    std::span<const std::uint32_t> words;
    std::uint64_t hits;
    HitOrdinal ordinal;
    std::uint64_t skip;  // hits before the first that is printed
  };

  ReadFate print_read(const ReadResult& result, const SearchResults& results,
                      DeferredRows& deferred);
  void print_single(DeferredRows* deferred);
  void print_pairs();
  void count_deferred(DeferredRows& deferred);
  [[nodiscard]] Spot next_deferred_spot(DeferredRows& deferred, const HitRange& range) const;
  [[nodiscard]] std::uint64_t sample_hit() const;
  [[nodiscard]] bool takes_next_hit();
  [[nodiscard]] Alignment describe(const HitRange& range, unsigned side);
  [[noreturn]] void refuse_index() const;

  const SampleSearch sample_;
  const SearchPlan& plan_;
  BatchWriter& out_;
  Subject subject_{};
  std::array<std::array<Mismatch, kMaxReadLength>, 2> mismatches_{};
  std::vector<Spot> counted_spots_;  // the subject's deferred rows, unless they are too many
  ReadCounts counts_;
};

}  // namespace gpualign::bowtie1
