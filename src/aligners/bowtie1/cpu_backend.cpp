// The CPU back end: a job is searched by the thread that submits it.
#include <algorithm>
#include <atomic>

#include "aligners/bowtie1/backend.hpp"
#include "aligners/bowtie1/interleaved_search.hpp"
#include "aligners/bowtie1/read_packing.hpp"
#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "gpualign/aligners/bowtie1/row_locator.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr std::size_t kResultWords = std::size_t{1} << 22;

class FinishedJob final : public SearchJob {
 public:
  explicit FinishedJob(JobOutput output) : output_(std::move(output)) {}

  void wait() override {}

  void collect(SearchResults& results) override {
    auto* reads =
        reinterpret_cast<ReadResult*>(results.prepare(output_.reads.size(), output_.words.size()));
    std::ranges::copy(output_.words, reinterpret_cast<std::uint32_t*>(
                                         std::ranges::copy(output_.reads, reads).out));
  }

 private:
  JobOutput output_;
};

template <typename Row>
void locate_rows(const IndexView& index, std::span<RowQuery> rows) {
  std::array<RowLocator<Row>, 16> locators;
  auto next = rows.begin();
  for (bool busy = true; busy;) {
    busy = false;
    for (RowLocator<Row>& locator : locators) {
      if (locator.busy()) locator.step(index);
      if (!locator.busy() && next != rows.end()) locator.start(index, *next++);
      if (locator.walker.moving()) locator.walker.prefetch(index);
      busy |= locator.busy();
    }
  }
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const BackendSetup& setup)
      : index_(setup.index, setup.threads), threads_(setup.threads) {
    index_.add_kmer_tables(index_.kmer_length_for(setup.expected_reads), threads_);
  }

  [[nodiscard]] BackendLimits limits() const override { return {4 * threads_, kResultWords}; }

  std::unique_ptr<SearchJob> submit(const SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) override {
    const Context context{index_.view(), plan};
    std::vector<std::uint32_t> packed(packed_words(reads));
    pack_reads(reads, context.plan.seed_salt, packed.data());
    JobOutput output;
    output.reads.resize(reads.count);
    output.word_limit = std::max(result_words, kResultWords);
    with_engine(context, [&]<typename Engine>(std::type_identity<Engine>) {
      InterleavedSearch<Engine> search(context, packed.data(), output);
      with_fast_popcount([&] { search.run(); });
    });
    steps_ += output.steps;
    reruns_ += output.reruns;
    return std::make_unique<FinishedJob>(std::move(output));
  }

  void locate(std::span<RowQuery> rows) override {
    with_row_type(index_.view().large, [&]<typename Row>(Row) {
      with_fast_popcount([&] { locate_rows<Row>(index_.view(), rows); });
    });
  }

  [[nodiscard]] std::vector<DeviceStats> stats() const override {
    DeviceStats stats;
    stats.name = "cpu";
    stats.search_steps = steps_;
    stats.reads_rerun = reruns_;
    return {stats};
  }

 private:
  HostIndex index_;
  unsigned threads_;
  std::atomic<std::uint64_t> steps_ = 0;
  std::atomic<std::uint64_t> reruns_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const BackendSetup& setup) {
  if (setup.index.bytes() > usable_memory_bytes()) {
    throw MemoryError("too little host memory: the index needs " +
                      format_bytes(setup.index.bytes()) + " and this process may use " +
                      format_bytes(usable_memory_bytes()));
  }
  return std::make_unique<CpuBackend>(setup);
}

}  // namespace gpualign::bowtie1
