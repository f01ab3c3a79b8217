// The search kernels: every thread runs an engine on one read after another.
#include "cuda/aligners/bowtie1/search_task.hpp"
#include "cuda/runtime/time_slice.cuh"
#include "gpualign/aligners/bowtie1/engines.hpp"

namespace gpualign::bowtie1 {
namespace {

// A Worker for run_slice.
template <typename Engine>
class Searcher {
 public:
  [[nodiscard]] __device__ bool moving() const { return engine_.work.walker.moving(); }
  [[nodiscard]] __device__ bool holds_work() const { return stage_ != Stage::kFree; }

  __device__ __forceinline__ void step(const SearchTask& task) {
    engine_.work.walker.step(task.context, engine_.work.arena);
  }

  // The stages stand in the order in which they follow each other.
  __device__ __forceinline__ bool decide(const SearchTask& task) {
    if (stage_ == Stage::kSearching && engine_.work.ended()) end_search(task);
    if (stage_ == Stage::kStoring) store_words(task);
    if (stage_ == Stage::kFree && !take_read(task)) return false;
    if (stage_ == Stage::kStarting) start_search(task);
    if (stage_ == Stage::kSearching && !engine_.work.ended()) engine_.decide(task.context);
    return true;
  }

  __device__ void park(const SearchTask& task) const {
    task.jobs[job_].has_parked = 1;
    if (tier_ > 0) atomicAdd(&task.state->borrowers[tier_], 1);
  }

  __device__ void resume() { queue_place_ = 0; }

 private:
  enum class Stage : u32 { kFree, kStarting, kSearching, kStoring };

  static constexpr u32 kWordsPerDecision = 32;

  __device__ __forceinline__ bool take_read(const SearchTask& task) {
    const u32 ticket = atomicAdd(&task.state->slice.next_ticket, 1);
    if (ticket >= task.tickets) return false;
    while (ticket >= __ldg(&task.queue[queue_place_].end_ticket)) ++queue_place_;
    job_ = __ldg(&task.queue[queue_place_].job);
    read_ = ticket + __ldg(&task.queue[queue_place_].ticket_to_read);
    tier_ = 0;
    stage_ = Stage::kStarting;
    return true;
  }

  __device__ __forceinline__ void start_search(const SearchTask& task) {
    if (tier_ == kTiers || task.tiers[tier_].refused != 0) {
      task.jobs[job_].results[read_] = {0, 0, 0, ReadResult::kNoArena};
      stage_ = Stage::kFree;
      return;
    }
    const u32 bytes = task.tiers[tier_].bytes;
    char* arena =
        tier_ == 0 ? task.own_arenas + u64{cuda::thread_number()} * bytes : borrow_arena(task);
    if (arena == nullptr) return;
    const u32* packed = task.jobs[job_].packed;
    engine_.start(task.context, PackedRead(packed + packed[read_]), Arena(arena, bytes));
    stage_ = Stage::kSearching;
  }

  __device__ __forceinline__ void end_search(const SearchTask& task) {
    if (engine_.work.arena.overflowed()) return move_up_a_tier(task);
    JobEntry& job = task.jobs[job_];
    ReadResult result = engine_.work.result(task.context.plan);
    words_left_ = result.words;
    if (result.words > 0) {
      const u64 first = atomicAdd(&job.words_asked, u64{result.words});
      if (first + result.words > job.word_capacity) {
        if (first <= job.word_capacity) job.words_stored = static_cast<u32>(first);
        result.flags |= ReadResult::kNoRoom;
        words_left_ = 0;
      }
      result.first_word = static_cast<u32>(first);
    }
    job.results[read_] = result;
    read_ = result.first_word;
    stage_ = Stage::kStoring;
  }

  __device__ __forceinline__ void store_words(const SearchTask& task) {
    u32* __restrict__ words = task.jobs[job_].words + read_;
    const u32 stop = words_left_ - lesser(words_left_, u32{kWordsPerDecision});
    while (words_left_ > stop) {
      --words_left_;
      words[words_left_] = engine_.work.arena.result_word(words_left_);
    }
    if (words_left_ > 0) return;
    return_arena(task);
    stage_ = Stage::kFree;
  }

  __device__ __forceinline__ void move_up_a_tier(const SearchTask& task) {
    return_arena(task);
    if (tier_ == 0) atomicAdd(&task.state->reruns, 1);
    ++tier_;
    stage_ = Stage::kStarting;
  }

  // Null if the one tried is lent.
  __device__ __forceinline__ char* borrow_arena(const SearchTask& task) {
    const Tier& tier = task.tiers[tier_];
    if (tier.count == 0) return nullptr;
    pool_place_ = atomicAdd(&task.state->next_pool_place[tier_], 1) % tier.count;
    return reinterpret_cast<char*>(
        atomicExch(reinterpret_cast<unsigned long long*>(tier.pool + pool_place_), 0));
  }

  __device__ __forceinline__ void return_arena(const SearchTask& task) {
    if (tier_ == 0) return;
    __threadfence();  // our writes must not land after the next borrower's
    atomicExch(reinterpret_cast<unsigned long long*>(task.tiers[tier_].pool + pool_place_),
               reinterpret_cast<unsigned long long>(engine_.work.arena.base()));
  }

  Engine engine_;
  Stage stage_ = Stage::kFree;
  u32 queue_place_ = 0;
  u32 job_ = 0;
  u32 read_ = 0;  // while storing: its first word
  u32 tier_ = 0;
  u32 pool_place_ = 0;
  u32 words_left_ = 0;
};

// Tuned with gpualign-kernel-bench. More blocks would leave a thread too few registers for its
// engine, whose state grows with the width of a row.
template <typename Engine>
struct KernelTraits;

template <typename Row>
struct KernelTraits<DepthFirstSearch<Row>> {
  static constexpr const char* kName = "depth_first_search";
  static constexpr int kBlocksPerProcessor = sizeof(Row) == sizeof(u32) ? 4 : 3;
  static constexpr u32 kDecideThreshold = 12;
};

template <typename Row, bool kWithPairs>
struct KernelTraits<BestFirstSearch<Row, kWithPairs>> {
  static constexpr const char* kName = kWithPairs ? "pair_search" : "best_first_search";
  static constexpr int kBlocksPerProcessor = sizeof(Row) == sizeof(u32) && !kWithPairs ? 4 : 3;
  static constexpr u32 kDecideThreshold = kWithPairs ? 30 : 20;
};

template <typename Engine>
__global__ void __launch_bounds__(cuda::kBlockThreads, KernelTraits<Engine>::kBlocksPerProcessor)
    search_reads(const __grid_constant__ SearchTask task) {
  cuda::run_slice<Searcher<Engine>>(task.slice, task.state->slice, task);
}

struct DescribeKernel {
  template <typename Engine>
  SearchKernel operator()(std::type_identity<Engine> /*engine*/) const {
    using Traits = KernelTraits<Engine>;
    return {Traits::kName, reinterpret_cast<const void*>(search_reads<Engine>),
            sizeof(Searcher<Engine>), Traits::kDecideThreshold};
  }
};

}  // namespace

SearchKernel search_kernel_for(const Context& context) {
  return with_engine(context, DescribeKernel());
}

}  // namespace gpualign::bowtie1
