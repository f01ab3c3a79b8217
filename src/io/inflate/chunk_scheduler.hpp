// Has worker threads decode, link and resolve a file's chunks, and gives them out in order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "io/inflate/chunk.hpp"
#include "io/inflate/parallel_inflater.hpp"

namespace gpualign::inflate {

// No worker waits for its turn: whichever completes the oldest chunk links all that it can. So a
// busy machine, where a woken thread may wait long for a core, does not slow the serial step.
class ChunkScheduler {
 public:
  ChunkScheduler(StoredFile file, std::uint64_t first_bit, const ParallelTuning& tuning);
  ~ChunkScheduler();

  // Takes back the chunk that it gave last. Null once the chain has ended.
  [[nodiscard]] const Chunk* next_chunk();

  // Only after `next_chunk` has given null.
  [[nodiscard]] const std::string& final_window() const { return window_; }

 private:
  enum class Stage { kToDecode, kDecoding, kDecoded, kToResolve, kResolving, kResolved };

  struct Job {
    explicit Job(std::size_t most_chunk_bytes) : chunk(most_chunk_bytes) {}

    Chunk chunk;
    Stage stage = Stage::kToDecode;
    std::uint64_t begin_bit = 0;
    std::uint64_t limit_bit = 0;
    bool is_guess = false;                   // else a block is known to start at `begin_bit`
    std::optional<std::uint64_t> start_bit;  // of the chunk, if any block was decoded
  };

  void work();
  void run_jobs(std::unique_lock<std::mutex>& lock);
  static void decode(Job& job, BitReader& reader, BlockDecoder& decoder);

  // These need the lock.
  [[nodiscard]] Job* claim_job();
  [[nodiscard]] Job* take_free_job();
  void link_decoded_jobs();
  void append_to_chain(Job& job);
  void aim_at_gap(Job& job, std::uint64_t limit_bit) const;

  const StoredFile file_;
  const ParallelTuning tuning_;

  std::mutex mutex_;
  std::condition_variable work_ready_;
  std::condition_variable chunk_ready_;
  std::deque<Job> jobs_;  // each is in one of the next three
  std::vector<Job*> free_;
  std::deque<Job*> unlinked_;  // in the file's order
  std::deque<Job*> linked_;    // likewise
  bool reader_holds_oldest_ = false;

  std::uint64_t next_range_bit_;
  std::uint64_t range_bits_;
  std::uint64_t chain_bit_;  // where the linked chunks end
  std::string window_;       // there
  unsigned failed_guesses_ = 0;
  bool chain_ended_ = false;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

}  // namespace gpualign::inflate
