// A back end holds the index and schedules the search. It decides nothing about the result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "aligners/bowtie1/options.hpp"
#include "base/byte_buffer.hpp"
#include "cuda/runtime/devices.hpp"
#include "gpualign/aligners/bowtie1/result_format.hpp"
#include "index/index_image.hpp"
#include "reads/read_source.hpp"

namespace gpualign::bowtie1 {

// Consecutive reads or pairs of a parsed batch.
struct ReadSpan {
  const ReadBatch* batch;
  std::size_t first;
  std::size_t count;
};

// A ReadResult for each read of a job, followed by the words that they point into.
class SearchResults {
 public:
  // Gives the memory to fill.
  char* prepare(std::size_t reads, std::size_t words) {
    reads_ = reads;
    bytes_.clear();
    bytes_.resize(reads * sizeof(ReadResult) + words * sizeof(std::uint32_t));
    return bytes_.data();
  }

  [[nodiscard]] std::size_t size_bytes() const { return bytes_.size(); }
  [[nodiscard]] std::span<const ReadResult> reads() const {
    return {reinterpret_cast<const ReadResult*>(bytes_.data()), reads_};
  }
  [[nodiscard]] std::span<const std::uint32_t> words_of(const ReadResult& read) const {
    const char* words = bytes_.data() + reads_ * sizeof(ReadResult);
    return {reinterpret_cast<const std::uint32_t*>(words) + read.first_word, read.words};
  }

 private:
  ByteBuffer bytes_;
  std::size_t reads_ = 0;
};

// May be dropped unfinished.
class SearchJob {
 public:
  virtual ~SearchJob() = default;
  virtual void wait() = 0;
  // Once, after `wait`.
  virtual void collect(SearchResults& results) = 0;
};

// What a back end has room for, over all who use it.
struct BackendLimits {
  std::size_t jobs;          // submitted and not yet dropped
  std::size_t result_words;  // of one job, unless a single read needs more
};

// Every member may be called from any thread.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual BackendLimits limits() const = 0;

  // There is room for the usual results, and at least `result_words`; those that do not fit are
  // marked kNoRoom, with their size.
  [[nodiscard]] virtual std::unique_ptr<SearchJob> submit(const SearchPlan& plan, ReadSpan reads,
                                                          std::size_t result_words) = 0;

  // A row that a damaged index cannot place gets the text's length.
  virtual void locate(std::span<RowQuery> rows) = 0;

  [[nodiscard]] virtual std::vector<DeviceStats> stats() const = 0;
};

struct BackendSetup {
  const IndexImage& index;
  unsigned threads;
  std::uint64_t expected_reads;  // a rough guess, to judge which tables will repay their making
};

[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const BackendSetup& setup);

// Settings that change only the GPU back end's speed. Tests and the kernel benchmark vary them.
struct GpuTuning {
  std::uint32_t slice_microseconds = kSliceMicroseconds;  // a short one; see slice_length.hpp
  // Out of 32: the share of a warp's busy threads that must have stopped walking before they
  // decide. 0 leaves it to the engine.
  std::uint32_t decide_threshold = 0;
  std::uint32_t arena_bytes = 0;  // a thread's own, a multiple of 16; 0 leaves it to the mode
  std::uint32_t longest_kmer = 14;
  std::optional<bool> dense_samples = std::nullopt;  // unset leaves it to the number of reads
  std::uint32_t most_jobs = 256;
  // Nothing is launched until this many reads are queued, so that the kernel is timed alone.
  std::uint64_t hold_until_reads = 0;
};

// Throws MemoryError, saying how much is needed, if a card is too small.
[[nodiscard]] std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& setup,
                                                        const Cards& cards,
                                                        const GpuTuning& tuning = {});

}  // namespace gpualign::bowtie1
