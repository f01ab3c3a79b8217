// The GPU back end: each card holds the whole index, and takes whole jobs.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <optional>
#include <span>

#include "aligners/bowtie2/cpu_search.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "cuda/aligners/bowtie2/card.hpp"

namespace gpualign::bowtie2 {
namespace {

// Searches the reads that a card cannot. Its index is loaded for the first of them.
struct LastResort {
  std::shared_future<std::unique_ptr<HostContext>> context;
  std::atomic<u64> reads = 0;
};

// Its buffer holds the reads' starts, their places, their words, and then the pool of results.
class GpuJob final : public SearchJob {
 public:
  // Goes to the least busy card with room. Other programs may have filled all since the start, and
  // then the CPU takes the job.
  GpuJob(const std::multimap<double, Card*>& by_load, PackedReads reads, LastResort& last_resort)
      : reads_(std::move(reads)), last_resort_(last_resort) {
    constexpr std::size_t kLeastPoolWordsPerRead = 32;
    constexpr std::size_t kAlignment = alignof(PackedRead) / sizeof(u32);
    const std::size_t words_at = (3 * reads_.size() + kAlignment - 1) / kAlignment * kAlignment;
    const std::size_t pool_at = words_at + reads_.words.size();
    for (auto next = by_load.begin(); next != by_load.end() && !buffer_; ++next) {
      card_ = next->second;
      try {
        buffer_ = card_->take_buffer(pool_at + kLeastPoolWordsPerRead * reads_.size());
      } catch (const MemoryError&) {
        continue;
      }
    }
    if (!buffer_) return;
    u32* memory = buffer_->data();
    entry_.starts = memory;
    entry_.places = reinterpret_cast<ResultPlace*>(memory + reads_.size());
    entry_.words = memory + words_at;
    entry_.pool = memory + pool_at;
    entry_.pool_words = static_cast<u32>(buffer_->size() - pool_at);
    upload(memory + words_at, reads_.words);
    first_round_ = start_round(reads_.starts);
  }

  const Result& next_result() override {
    const std::size_t read = next_++;
    if (!buffer_) return search_on_cpu(read);
    if (read == 0) first_ = fetch(std::move(first_round_), reads_.size());
    const ResultPlace place = first_.places[read];
    if (is_stored(place)) return first_.result(place);
    if (fits_a_later_round(place)) {
      if (next_later_ == later_.places.size()) search_again_from(read);
      const ResultPlace later = later_.places[next_later_++];
      if (is_stored(later)) return later_.result(later);
    }
    return search_on_cpu(read);
  }

 private:
  struct Round {
    std::vector<ResultPlace> places;
    std::vector<u32> pool;

    [[nodiscard]] const Result& result(ResultPlace place) const {
      return *reinterpret_cast<const Result*>(&pool[place.first_word]);
    }
  };

  static bool is_stored(ResultPlace place) { return place.first_word < ResultPlace::kLeftToCpu; }

  [[nodiscard]] bool fits_a_later_round(ResultPlace place) const {
    return place.first_word == ResultPlace::kNoRoom && place.words <= entry_.pool_words;
  }

  const Result& search_on_cpu(std::size_t read) {
    if (!cpu_search_) cpu_search_.emplace(last_resort_.context.get()->get());
    ++last_resort_.reads;
    return cpu_search_->search(reads_[read]);
  }

  // In pieces that fit a staging buffer, which saves a copy.
  void upload(u32* to, std::span<const u32> words) {
    constexpr std::size_t kPieceWords = 1 << 19;
    for (std::size_t at = 0; at < words.size(); at += kPieceWords) {
      const std::span<const u32> piece =
          words.subspan(at, std::min(kPieceWords, words.size() - at));
      card_->staging().upload(to + at, piece.size_bytes(), [&](char* bytes) {
        std::memcpy(bytes, piece.data(), piece.size_bytes());
      });
    }
  }

  std::future<void> start_round(std::span<const u32> starts) {
    if (starts.empty()) return {};
    upload(buffer_->data(), starts);
    entry_.reads = static_cast<u32>(starts.size());
    return card_->search(entry_, buffer_);
  }

  Round fetch(std::future<void> searched, std::size_t reads) {
    searched.get();
    Round round{std::vector<ResultPlace>(reads), {}};
    card_->staging().download(reinterpret_cast<char*>(round.places.data()), entry_.places,
                              reads * sizeof(ResultPlace));
    u32 words = 0;
    for (const ResultPlace place : round.places) {
      if (is_stored(place)) words = std::max(words, place.first_word + place.words);
    }
    round.pool.resize(words);
    card_->staging().download(reinterpret_cast<char*>(round.pool.data()), entry_.pool,
                              words * sizeof(u32));
    return round;
  }

  // The first round told the size of each result that found no room. Takes as many as will fit.
  void search_again_from(std::size_t read) {
    std::vector<u32> starts;
    for (u32 room = entry_.pool_words; read < reads_.size(); ++read) {
      const ResultPlace place = first_.places[read];
      if (!fits_a_later_round(place)) continue;
      if (place.words > room) break;
      room -= place.words;
      starts.push_back(reads_.starts[read]);
    }
    later_ = fetch(start_round(starts), starts.size());
    next_later_ = 0;
  }

  Card* card_ = nullptr;
  PackedReads reads_;
  LastResort& last_resort_;
  Card::Buffer buffer_;
  JobEntry entry_{};
  std::future<void> first_round_;
  Round first_;
  Round later_;
  std::size_t next_ = 0;
  std::size_t next_later_ = 0;
  std::optional<CpuSearch> cpu_search_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(const BackendSetup& setup, const Cards& devices, const GpuTuning& tuning)
      : devices_(devices), cards_(devices.size()) {
    last_resort_.context = std::async(std::launch::deferred, [setup] {
                             return std::make_unique<HostContext>(setup);
                           }).share();
    BackendSetup share = setup;
    share.threads = std::max<unsigned>(1, setup.threads / devices.size());
    parallel_for(devices.size(), devices.size(), [&](std::size_t i) {
      devices[i]->activate();
      with_less_memory_if_need_be([&](u64 divisor) {
        cards_[i] = std::make_unique<Card>(*devices[i], share, tuning, divisor);
      });
    });
  }

  [[nodiscard]] std::size_t job_limit() const override {
    std::size_t limit = 0;
    for (const auto& card : cards_) limit += card->job_limit();
    return limit;
  }

  std::unique_ptr<SearchJob> submit(PackedReads reads) override {
    std::multimap<double, Card*> by_load;
    for (const auto& card : cards_) {
      by_load.emplace(
          static_cast<double>(card->buffers_in_use()) / static_cast<double>(card->job_limit()),
          card.get());
    }
    return std::make_unique<GpuJob>(by_load, std::move(reads), last_resort_);
  }

  [[nodiscard]] std::vector<DeviceStats> stats() const override {
    std::vector<DeviceStats> all;
    all.reserve(cards_.size());
    for (const auto& card : cards_) all.push_back(card->stats());
    return all;
  }

  [[nodiscard]] std::uint64_t reads_left_to_cpu() const override { return last_resort_.reads; }

 private:
  Cards devices_;
  std::vector<std::unique_ptr<Card>> cards_;
  LastResort last_resort_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& setup, const Cards& cards,
                                          const GpuTuning& tuning) {
  return std::make_unique<GpuBackend>(setup, cards, tuning);
}

}  // namespace gpualign::bowtie2
