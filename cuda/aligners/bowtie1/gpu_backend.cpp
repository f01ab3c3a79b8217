// The GPU back end: each card holds the whole index, and a job goes to the least busy one.
#include <fmt/format.h>
#include <algorithm>

#include "aligners/bowtie1/read_packing.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "cuda/aligners/bowtie1/device_locator.hpp"
#include "cuda/aligners/bowtie1/job_memory.hpp"
#include "cuda/aligners/bowtie1/search_driver.hpp"
#include "cuda/index/device_index.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr std::size_t kStageBytesPerMate = std::size_t{3} << 20;  // a batch of 50-base reads

// Plans for a `divisor`-th of the memory that is to spare.
MemoryPlan plan_or_refuse(const cuda::Device& device, const BackendSetup& setup,
                          const GpuTuning& tuning, u64 divisor) {
  const IndexFiles& files = setup.index.files();
  const IndexSize size{setup.index.bytes(), files.text_length(), files.mirror ? 2U : 1U,
                       files.layout.large};
  if (device.available_bytes() < least_bytes(size)) {
    throw MemoryError(fmt::format(
        "too little GPU memory: this run needs {}, and {} of the {} are free and allowed",
        format_bytes(least_bytes(size) + cuda::Device::kDriverReserveBytes),
        format_bytes(device.allowed_bytes()), device.properties().name));
  }
  const u64 spare = device.available_bytes() - least_bytes(size);
  return plan_memory(least_bytes(size) + spare / divisor, size, setup.expected_reads, tuning);
}

// Counts towards a card's load for as long as it lives.
struct CountDown {
  void operator()(std::atomic<std::size_t>* open_jobs) const { --*open_jobs; }
};
using Booking = std::unique_ptr<std::atomic<std::size_t>, CountDown>;

class GpuJob final : public SearchJob {
 public:
  GpuJob(std::shared_ptr<DeviceJob> job, cuda::Staging& staging, Booking booking)
      : job_(std::move(job)),
        stored_words_(job_->stored_words.get_future()),
        staging_(staging),
        booking_(std::move(booking)) {}
  ~GpuJob() override { job_->dropped = true; }

  void wait() override { stored_words_.wait(); }

  void collect(SearchResults& results) override {
    char* bytes = results.prepare(job_->reads, stored_words_.get());
    staging_.download(bytes, job_->entry.results, results.size_bytes());
  }

 private:
  std::shared_ptr<DeviceJob> job_;
  std::future<u32> stored_words_;
  cuda::Staging& staging_;
  Booking booking_;
};

class Card {
 public:
  Card(cuda::Device& device, const BackendSetup& setup, const GpuTuning& tuning,
       const MemoryPlan& plan)
      : device_(device),
        memory_plan_(plan),
        index_(device, setup.index, {plan.kmer_length, plan.dense_samples}, setup.threads),
        staging_(device, kStageBytesPerMate * (setup.index.files().text ? 2 : 1)),
        job_memory_(device, memory_plan_),
        locator_(device, index_.view(), staging_),
        driver_(device, index_.view(), memory_plan_, tuning, setup.expected_reads) {}

  [[nodiscard]] const MemoryPlan& memory_plan() const { return memory_plan_; }
  [[nodiscard]] double load() const {
    return static_cast<double>(open_jobs_) / static_cast<double>(memory_plan_.jobs);
  }
  [[nodiscard]] Booking book() {
    ++open_jobs_;
    return Booking(&open_jobs_);
  }
  [[nodiscard]] DeviceLocator& locator() { return locator_; }

  // A job's memory holds its packed reads, their ReadResults, and the words that these point into.
  std::unique_ptr<SearchJob> submit(Booking booking, const SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) {
    const std::size_t packed_bytes = packed_words(reads) * sizeof(u32);
    const std::size_t results_at = (packed_bytes / sizeof(ReadResult) + 1) * sizeof(ReadResult);
    const std::size_t words_at = results_at + reads.count * sizeof(ReadResult);
    const std::size_t bytes =
        std::max<std::size_t>(words_at + result_words * sizeof(u32), memory_plan_.job_bytes);
    const auto job = std::make_shared<DeviceJob>();
    job->plan = plan;
    job->reads = static_cast<u32>(reads.count);
    job->memory = job_memory_.take(bytes);
    char* memory = job->memory.get();
    job->entry.packed = reinterpret_cast<u32*>(memory);
    job->entry.results = reinterpret_cast<ReadResult*>(memory + results_at);
    job->entry.words = reinterpret_cast<u32*>(memory + words_at);
    job->entry.word_capacity = static_cast<u32>((bytes - words_at) / sizeof(u32));
    staging_.upload(memory, packed_bytes, [&](char* words) {
      pack_reads(reads, plan.seed_salt, reinterpret_cast<u32*>(words));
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
  cuda::Device& device_;
  MemoryPlan memory_plan_;
  cuda::DeviceIndex index_;
  cuda::Staging staging_;
  JobMemory job_memory_;
  DeviceLocator locator_;
  std::atomic<std::size_t> open_jobs_ = 0;
  SearchDriver driver_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(const BackendSetup& setup, const Cards& devices, const GpuTuning& tuning)
      : devices_(devices), cards_(devices.size()) {
    const auto count = static_cast<unsigned>(devices.size());
    BackendSetup share = setup;
    share.threads = std::max(1U, setup.threads / count);
    parallel_for(count, count, [&](std::size_t i) {
      devices_[i]->activate();
      with_less_memory_if_need_be([&](u64 divisor) {
        cuda::Device& device = *devices_[i];
        cards_[i] = std::make_unique<Card>(device, share, tuning,
                                           plan_or_refuse(device, share, tuning, divisor));
      });
    });
  }

  [[nodiscard]] BackendLimits limits() const override {
    BackendLimits limits{0, cards_.front()->memory_plan().result_words()};
    for (const auto& card : cards_) {
      limits.jobs += card->memory_plan().jobs;
      limits.result_words =
          std::min<std::size_t>(limits.result_words, card->memory_plan().result_words());
    }
    return limits;
  }

  std::unique_ptr<SearchJob> submit(const SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) override {
    std::unique_lock lock(choosing_);
    Card& card = least_busy();
    Booking booking = card.book();
    lock.unlock();
    return card.submit(std::move(booking), plan, reads, result_words);
  }

  void locate(std::span<RowQuery> rows) override {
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
    const std::size_t first = next_card_++;
    Card* best = cards_[first % cards_.size()].get();
    for (const auto& card : cards_) {
      if (card->load() < best->load()) best = card.get();
    }
    return *best;
  }

  Cards devices_;
  std::vector<std::unique_ptr<Card>> cards_;
  std::mutex choosing_;
  std::size_t next_card_ = 0;  // guarded by choosing_
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& setup, const Cards& cards,
                                          const GpuTuning& tuning) {
  return std::make_unique<GpuBackend>(setup, cards, tuning);
}

}  // namespace gpualign::bowtie1
