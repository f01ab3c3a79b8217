// The GPU back end: each card holds the whole index, and a job goes to the least busy one.
#include <algorithm>

#include "gpualign/error.hpp"
#include "gpualign/read_packing.hpp"
#include "gpualign/system.hpp"
#include "search/device_index.cuh"
#include "search/device_locator.cuh"
#include "search/job_memory.cuh"
#include "search/search_driver.cuh"

namespace gpualign::cuda {
namespace {

using search::ReadResult;

constexpr std::size_t kStageBytes = std::size_t{3} << 20;  // a batch of 50-base reads

MemoryPlan plan_or_refuse(const Device& device, const BackendSetup& setup,
                          const GpuTuning& tuning) {
  const IndexFiles& files = setup.index.files();
  const IndexSize size{setup.index.bytes(), files.text_length(), files.mirror ? 2U : 1U,
                       files.layout.large};
  if (device.available_bytes() < least_bytes(size)) {
    throw MemoryError("too little GPU memory: this run needs " +
                      format_bytes(least_bytes(size) + Device::kDriverReserveBytes) + ", and " +
                      format_bytes(device.allowed_bytes()) + " of the " + device.properties().name +
                      " are free and allowed");
  }
  return plan_memory(device.available_bytes(), size, setup.expected_reads, tuning);
}

class GpuJob final : public SearchJob {
 public:
  GpuJob(std::shared_ptr<DeviceJob> job, Staging& staging, std::atomic<std::size_t>& open_jobs)
      : job_(std::move(job)),
        stored_words_(job_->stored_words.get_future()),
        staging_(staging),
        open_jobs_(open_jobs) {
    ++open_jobs_;
  }
  ~GpuJob() override {
    job_->dropped = true;
    --open_jobs_;
  }

  void wait() override { stored_words_.wait(); }

  void collect(SearchResults& results) override {
    char* bytes = results.prepare(job_->reads, stored_words_.get());
    staging_.download(bytes, job_->entry.results, results.size_bytes());
  }

 private:
  std::shared_ptr<DeviceJob> job_;
  std::future<u32> stored_words_;
  Staging& staging_;
  std::atomic<std::size_t>& open_jobs_;
};

class Card {
 public:
  Card(Device& device, const BackendSetup& setup, const GpuTuning& tuning)
      : device_(device),
        plan_(plan_or_refuse(device, setup, tuning)),
        index_(device, setup.index, plan_, setup.threads),
        staging_(device, kStageBytes),
        job_memory_(device, plan_),
        locator_(device, index_.view(), staging_),
        driver_(device, index_.view(), plan_, tuning, setup.expected_reads) {}

  [[nodiscard]] const MemoryPlan& plan() const { return plan_; }
  [[nodiscard]] double load() const {
    return static_cast<double>(open_jobs_) / static_cast<double>(plan_.jobs);
  }
  [[nodiscard]] DeviceLocator& locator() { return locator_; }

  // A job's memory holds its packed reads, their ReadResults, and the pool of result words.
  std::unique_ptr<SearchJob> submit(const search::SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) {
    const std::size_t packed_bytes = packed_words(reads) * sizeof(u32);
    const std::size_t results_at = (packed_bytes / sizeof(ReadResult) + 1) * sizeof(ReadResult);
    const std::size_t pool_at = results_at + reads.count * sizeof(ReadResult);
    // Room that the usual size leaves costs nothing, and may save searching again.
    const std::size_t bytes =
        std::max<std::size_t>(pool_at + result_words * sizeof(u32), plan_.job_bytes);
    const auto job = std::make_shared<DeviceJob>();
    job->plan = plan;
    job->reads = static_cast<u32>(reads.count);
    job->memory = job_memory_.take(bytes);
    char* memory = job->memory.get();
    job->entry.packed = reinterpret_cast<u32*>(memory);
    job->entry.results = reinterpret_cast<ReadResult*>(memory + results_at);
    job->entry.pool = reinterpret_cast<u32*>(memory + pool_at);
    job->entry.pool_words = static_cast<u32>((bytes - pool_at) / sizeof(u32));
    staging_.upload(memory, packed_bytes, [&](char* words) {
      pack_reads(reads, plan.seed_salt, reinterpret_cast<u32*>(words));
    });
    auto handle = std::make_unique<GpuJob>(job, staging_, open_jobs_);
    driver_.enqueue(job);
    return handle;
  }

  [[nodiscard]] DeviceStats stats() const {
    DeviceStats stats = device_.stats();
    driver_.add_stats(stats);
    return stats;
  }

 private:
  Device& device_;
  MemoryPlan plan_;
  DeviceIndex index_;
  Staging staging_;
  JobMemory job_memory_;
  DeviceLocator locator_;
  std::atomic<std::size_t> open_jobs_ = 0;
  SearchDriver driver_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(const BackendSetup& setup, const DeviceOptions& options,
             const std::vector<int>& ordinals, const GpuTuning& tuning)
      : devices_(ordinals.size()), cards_(ordinals.size()) {
    const auto count = static_cast<unsigned>(ordinals.size());
    // All measure the free memory before any takes its share.
    parallel_for(count, count, [&](std::size_t i) {
      const auto sharers = std::count(ordinals.begin(), ordinals.end(), ordinals[i]);
      devices_[i] = std::make_unique<Device>(ordinals[i], options, static_cast<unsigned>(sharers));
    });
    BackendSetup share = setup;
    share.threads = std::max(1U, setup.threads / count);
    parallel_for(count, count, [&](std::size_t i) {
      devices_[i]->activate();
      cards_[i] = std::make_unique<Card>(*devices_[i], share, tuning);
    });
  }

  [[nodiscard]] BackendLimits limits() const override {
    BackendLimits limits{0, cards_.front()->plan().result_words()};
    for (const auto& card : cards_) {
      limits.jobs += card->plan().jobs;
      limits.result_words = std::min<std::size_t>(limits.result_words, card->plan().result_words());
    }
    return limits;
  }

  std::unique_ptr<SearchJob> submit(const search::SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) override {
    return least_busy().submit(plan, reads, result_words);
  }

  void locate(std::span<search::RowQuery> rows) override { least_busy().locator().locate(rows); }

  [[nodiscard]] std::vector<DeviceStats> stats() const override {
    std::vector<DeviceStats> all;
    for (const auto& card : cards_) all.push_back(card->stats());
    return all;
  }

 private:
  // Ties go round.
  Card& least_busy() {
    const std::size_t first = turn_++;
    Card* best = cards_[first % cards_.size()].get();
    for (const auto& card : cards_) {
      if (card->load() < best->load()) best = card.get();
    }
    return *best;
  }

  std::vector<std::unique_ptr<Device>> devices_;
  std::vector<std::unique_ptr<Card>> cards_;
  std::atomic<std::size_t> turn_ = 0;
};

}  // namespace

}  // namespace gpualign::cuda

std::unique_ptr<gpualign::Backend> gpualign::make_gpu_backend(const BackendSetup& setup,
                                                              const DeviceOptions& options,
                                                              const std::vector<int>& ordinals,
                                                              const GpuTuning& tuning) {
  return std::make_unique<cuda::GpuBackend>(setup, options, ordinals, tuning);
}
