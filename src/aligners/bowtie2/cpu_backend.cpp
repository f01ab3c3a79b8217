// The CPU back end: a read is searched by the thread that asks for its result.
#include <fmt/format.h>

#include <atomic>

#include "aligners/bowtie2/backend.hpp"
#include "aligners/bowtie2/cpu_search.hpp"
#include "base/error.hpp"
#include "base/system.hpp"

namespace gpualign::bowtie2 {
namespace {

const IndexImage& if_it_fits(const IndexImage& index) {
  if (index.bytes() <= usable_memory_bytes()) return index;
  throw MemoryError(
      fmt::format("too little host memory: the index needs {} and this process may use {}",
                  format_bytes(index.bytes()), format_bytes(usable_memory_bytes())));
}

class CpuJob final : public SearchJob {
 public:
  CpuJob(const Context& context, PackedReads reads, std::atomic<u64>& reruns)
      : reads_(std::move(reads)), search_(context), reruns_(reruns) {}
  ~CpuJob() override { reruns_ += search_.reruns(); }

  const Result& next_result() override { return search_.search(reads_[next_++]); }

 private:
  PackedReads reads_;
  CpuSearch search_;
  std::atomic<u64>& reruns_;
  std::size_t next_ = 0;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const BackendSetup& setup) : context_(setup), threads_(setup.threads) {}

  [[nodiscard]] std::size_t job_limit() const override { return 4 * threads_; }

  std::unique_ptr<SearchJob> submit(PackedReads reads) override {
    return std::make_unique<CpuJob>(context_.get(), std::move(reads), reruns_);
  }

  [[nodiscard]] std::vector<DeviceStats> stats() const override {
    DeviceStats stats;
    stats.name = "cpu";
    stats.reads_rerun = reruns_;
    return {stats};
  }

 private:
  HostContext context_;
  unsigned threads_;
  std::atomic<u64> reruns_ = 0;
};

}  // namespace

std::vector<u64> reference_starts(const IndexFiles& index) {
  std::vector<u64> starts = {0};
  starts.reserve(index.references.size() + 1);
  for (const Reference& reference : index.references)
    starts.push_back(starts.back() + reference.length);
  return starts;
}

HostContext::HostContext(const BackendSetup& setup)
    : index_(if_it_fits(setup.index), setup.threads),
      reference_starts_(reference_starts(setup.index.files())) {
  index_.add_kmer_tables(index_.kmer_length_for(setup.expected_reads), setup.threads);
  context_ = {index_.view(), reference_starts_.data(), setup.settings};
}

std::unique_ptr<Backend> make_cpu_backend(const BackendSetup& setup) {
  return std::make_unique<CpuBackend>(setup);
}

}  // namespace gpualign::bowtie2
