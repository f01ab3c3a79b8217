// Applies the reporting rules to search results and hands what is printed to the output.
#pragma once

#include <array>
#include <vector>

#include "gpualign/pipeline.hpp"
#include "pipeline/deferred_rows.hpp"
#include "pipeline/diagnosis.hpp"
#include "pipeline/ordered_writer.hpp"

namespace gpualign {

// One for each formatting thread.
class BatchPrinter {
 public:
  BatchPrinter(const Aligner& aligner, const search::SearchPlan& plan,
               const AlignmentOutput& output, OrderedWriter& writer, Diagnosis& diagnosis)
      : aligner_(aligner), plan_(plan), output_(output), writer_(writer), diagnosis_(diagnosis) {}

  // Prints the first reads of `results`, which belong to `reads`. All must be finished.
  void print(std::uint64_t batch_number, ReadSpan reads, const SearchResults& results);
  void end_batch(std::uint64_t batch_number);

  [[nodiscard]] const ReadCounts& counts() const { return counts_; }
  [[nodiscard]] double seconds_blocked() const { return seconds_blocked_; }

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

  ReadFate print_read(const search::ReadResult& result, const SearchResults& results,
                      DeferredRows& deferred);
  void print_single(DeferredRows* deferred);
  void print_pairs();
  void count_deferred(DeferredRows& deferred);
  [[nodiscard]] Spot next_deferred_spot(DeferredRows& deferred, const Record& record) const;
  [[nodiscard]] std::uint64_t sample_hit() const;
  [[nodiscard]] bool takes_next_hit();
  [[nodiscard]] Alignment describe(const Record& record, unsigned side);
  void flush_if_full();
  void flush(bool ends_batch);
  [[noreturn]] void refuse_index() const;

  const Aligner& aligner_;
  const search::SearchPlan& plan_;
  const AlignmentOutput& output_;
  OrderedWriter& writer_;
  Diagnosis& diagnosis_;
  OutputPiece piece_;
  std::uint64_t batch_number_ = 0;
  Subject subject_{};
  std::array<std::array<Mismatch, kMaxReadLength>, 2> mismatches_{};
  std::vector<Spot> counted_spots_;  // the subject's deferred rows, unless they are too many
  ReadCounts counts_;
  double seconds_blocked_ = 0;
};

}  // namespace gpualign
