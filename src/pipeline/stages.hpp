// The stages after the search: what a run's samples share, and one sample's way through them.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "counting/count_table.hpp"
#include "counting/counter.hpp"
#include "io/block_compressor.hpp"
#include "io/output_file.hpp"
#include "pipeline/run_options.hpp"
#include "pipeline/stats.hpp"
#include "reads/read_source.hpp"
#include "records/outputs.hpp"
#include "sorting/record_sink.hpp"

namespace gpualign {

// Files that take their names together, once all are whole.
class PendingFiles {
 public:
  // An empty path asks for no file, and a name that ends in .gz for a compressed one.
  void add(const std::string& path, std::string_view text);
  void commit();

 private:
  std::vector<OutputFile> files_;
};

class RunStages final : private BlockCompressor, private sorting::KeySorter {
 public:
  RunStages(const RunOptions& options, std::span<const Reference> references);

  // Once the aligner has its index. With no cards, the stages run on the CPU.
  void use_cards(const Cards& cards);
  // Reads the annotation. Work that needs the cards will wait for `index_loaded`.
  void start(std::shared_future<void> index_loaded, std::uint64_t memory_bytes);

  [[nodiscard]] BlockCompressor& compressor() { return *this; }
  [[nodiscard]] sorting::KeySorter& key_sorter() { return *this; }
  [[nodiscard]] const counting::CountTable& count_table() const { return *count_table_; }
  // For a sample that has so many of the run's threads.
  [[nodiscard]] std::uint64_t sort_memory_bytes(unsigned threads) const {
    return sort_memory_bytes_ * threads / options_.threads;
  }

  void add_count_table(std::span<const counting::Column> columns, PendingFiles& files) const;

 private:
  std::vector<std::uint32_t> compress(std::string_view plain, ByteBuffer& out) override;
  void sort(const sorting::SortInput& input, std::span<const char*> sorted,
            unsigned threads) override;

  const RunOptions& options_;
  std::span<const Reference> references_;
  std::uint64_t sort_memory_bytes_ = 0;
  std::optional<counting::CountTable> count_table_;
  std::unique_ptr<BlockCompressor> cpu_compressor_;
  std::shared_ptr<cuda::Device> card_;
  std::unique_ptr<BlockCompressor> gpu_compressor_;
  std::unique_ptr<sorting::KeySorter> key_sorter_;
  // Last: its end waits for the thread that loads, which sets the members above.
  std::shared_future<void> index_loaded_;
};

class SampleStages {
 public:
  SampleStages(RunStages& run, const RunOptions& options);

  // For Outputs; empty if the records go straight to their file.
  [[nodiscard]] Outputs::MakeSink sink_maker();

  // Once the sink is finished: completes `result`, and writes the counts and the reports aside.
  void finish(const ReadSource& source, RunResult& result);
  void commit();

 private:
  RunStages& run_;
  const RunOptions& options_;
  bool regions_miss_ = false;  // those of --filter lie on none of the references
  std::string temporary_folder_;
  std::optional<counting::Counter> counter_;
  std::optional<sorting::RecordSink> records_;
  PendingFiles files_;
};

}  // namespace gpualign
