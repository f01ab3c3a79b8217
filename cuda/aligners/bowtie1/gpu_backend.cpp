// The GPU back end: each card holds the whole index, and a job goes to the least busy one.
#include <algorithm>

#include "aligners/bowtie1/read_packing.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "cuda/aligners/bowtie1/device_locator.cuh"
#include "cuda/aligners/bowtie1/job_memory.cuh"
#include "cuda/aligners/bowtie1/search_driver.cuh"
#include "cuda/index/device_index.cuh"

namespace gpualign::cuda {
namespace {

using bowtie1::ReadResult;

constexpr std::size_t kStageBytesPerMate = std::size_t{3} << 20;  // a batch of 50-base reads

// Plans for a `divisor`-th of the memory that is to spare.
MemoryPlan plan_or_refuse(const Device& device, const bowtie1::BackendSetup& setup,
                          const bowtie1::GpuTuning& tuning, u64 divisor) {
  const IndexFiles& files = setup.index.files();
  const IndexSize size{setup.index.bytes(), files.text_length(), files.mirror ? 2U : 1U,
                       files.layout.large};
  if (device.available_bytes() < least_bytes(size)) {
    throw MemoryError("too little GPU memory: this run needs " +
                      format_bytes(least_bytes(size) + Device::kDriverReserveBytes) + ", and " +
                      format_bytes(device.allowed_bytes()) + " of the " + device.properties().name +
                      " are free and allowed");
  }
  const u64 spare = device.available_bytes() - least_bytes(size);
  return plan_memory(least_bytes(size) + spare / divisor, size, setup.expected_reads, tuning);
}

// Counts towards a card's load for as long as it lives.
struct CountDown {
  void operator()(std::atomic<std::size_t>* open_jobs) const { --*open_jobs; }
};
using Booking = std::unique_ptr<std::atomic<std::size_t>, CountDown>;

class GpuJob final : public bowtie1::SearchJob {
 public:
  GpuJob(std::shared_ptr<DeviceJob> job, Staging& staging, Booking booking)
      : job_(std::move(job)),
        stored_words_(job_->stored_words.get_future()),
        staging_(staging),
        booking_(std::move(booking)) {}
  ~GpuJob() override { job_->dropped = true; }

  void wait() override { stored_words_.wait(); }

  void collect(bowtie1::SearchResults& results) override {
    char* bytes = results.prepare(job_->reads, stored_words_.get());
    staging_.download(bytes, job_->entry.results, results.size_bytes());
  }

 private:
  std::shared_ptr<DeviceJob> job_;
  std::future<u32> stored_words_;
  Staging& staging_;
  Booking booking_;
};

class Card {
 public:
  Card(Device& device, const bowtie1::BackendSetup& setup, const bowtie1::GpuTuning& tuning,
       const MemoryPlan& plan)
      : device_(device),
        plan_(plan),
        index_(device, setup.index, plan_, setup.threads),
        staging_(device, kStageBytesPerMate * (setup.index.files().text ? 2 : 1)),
        job_memory_(device, plan_),
        locator_(device, index_.view(), staging_),
        driver_(device, index_.view(), plan_, tuning, setup.expected_reads) {}

  [[nodiscard]] const MemoryPlan& plan() const { return plan_; }
  [[nodiscard]] double load() const {
    return static_cast<double>(open_jobs_) / static_cast<double>(plan_.jobs);
  }
  [[nodiscard]] Booking book() {
    ++open_jobs_;
    return Booking(&open_jobs_);
  }
  [[nodiscard]] DeviceLocator& locator() { return locator_; }

  // A job's memory holds its packed reads, their ReadResults, and the pool of result words.
  std::unique_ptr<bowtie1::SearchJob> submit(Booking booking, const bowtie1::SearchPlan& plan,
                                             bowtie1::ReadSpan reads, std::size_t result_words) {
    const std::size_t packed_bytes = bowtie1::packed_words(reads) * sizeof(u32);
    const std::size_t results_at = (packed_bytes / sizeof(ReadResult) + 1) * sizeof(ReadResult);
    const std::size_t pool_at = results_at + reads.count * sizeof(ReadResult);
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
      bowtie1::pack_reads(reads, plan.seed_salt, reinterpret_cast<u32*>(words));
    });
    auto handle = std::make_unique<GpuJob>(job, staging_, std::move(booking));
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

class GpuBackend final : public bowtie1::Backend {
 public:
  GpuBackend(const bowtie1::BackendSetup& setup, const Cards& devices,
             const bowtie1::GpuTuning& tuning)
      : devices_(devices), cards_(devices.size()) {
    const auto count = static_cast<unsigned>(devices.size());
    bowtie1::BackendSetup share = setup;
    share.threads = std::max(1U, setup.threads / count);
    parallel_for(count, count, [&](std::size_t i) {
      devices_[i]->activate();
      with_less_memory_if_need_be([&](u64 divisor) {
        Device& device = *devices_[i];
        cards_[i] = std::make_unique<Card>(device, share, tuning,
                                           plan_or_refuse(device, share, tuning, divisor));
      });
    });
  }

  [[nodiscard]] bowtie1::BackendLimits limits() const override {
    bowtie1::BackendLimits limits{0, cards_.front()->plan().result_words()};
    for (const auto& card : cards_) {
      limits.jobs += card->plan().jobs;
      limits.result_words = std::min<std::size_t>(limits.result_words, card->plan().result_words());
    }
    return limits;
  }

  std::unique_ptr<bowtie1::SearchJob> submit(const bowtie1::SearchPlan& plan,
                                             bowtie1::ReadSpan reads,
                                             std::size_t result_words) override {
    std::unique_lock lock(choosing_);
    Card& card = least_busy();
    Booking booking = card.book();
    lock.unlock();
    return card.submit(std::move(booking), plan, reads, result_words);
  }

  void locate(std::span<bowtie1::RowQuery> rows) override {
    std::unique_lock lock(choosing_);
    Card& card = least_busy();
    lock.unlock();
    card.locator().locate(rows);
  }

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

  Cards devices_;
  std::vector<std::unique_ptr<Card>> cards_;
  std::mutex choosing_;
  std::size_t turn_ = 0;  // guarded by choosing_
};

}  // namespace

}  // namespace gpualign::cuda

std::unique_ptr<gpualign::bowtie1::Backend> gpualign::bowtie1::make_gpu_backend(
    const bowtie1::BackendSetup& setup, const Cards& cards, const bowtie1::GpuTuning& tuning) {
  return std::make_unique<cuda::GpuBackend>(setup, cards, tuning);
}
