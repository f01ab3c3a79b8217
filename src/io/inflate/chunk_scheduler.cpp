#include "io/inflate/chunk_scheduler.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.hpp"

namespace gpualign::inflate {
namespace {

// After this many in a row the file has too few dynamic blocks for threads to share.
constexpr unsigned kMostFailedGuesses = 32;

// Few files compress better, so the first chunks seldom overflow.
constexpr unsigned kFirstAssumedRatio = 12;

}  // namespace

ChunkScheduler::ChunkScheduler(StoredFile file, std::uint64_t first_bit,
                               const ParallelTuning& tuning)
    : file_(std::move(file)),
      tuning_(tuning),
      next_range_bit_(first_bit),
      range_bits_(8 * tuning.chunk_bytes / kFirstAssumedRatio + 1),
      chain_bit_(first_bit) {
  const unsigned job_count = tuning.threads * 3 / 2 + 3;
  while (jobs_.size() < job_count) free_.push_back(&jobs_.emplace_back(tuning.most_chunk_bytes));
  window_.reserve(kWindowBytes);
  link_decoded_jobs();  // ends the chain at once if the file has nothing but a header
}

ChunkScheduler::~ChunkScheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_ready_.notify_all();
}

const Chunk* ChunkScheduler::next_chunk() {
  // Not in the constructor: if a thread cannot start, the destructor has to stop the others.
  while (workers_.size() < tuning_.threads) workers_.emplace_back([this] { work(); });
  std::unique_lock lock(mutex_);
  if (std::exchange(reader_holds_oldest_, false)) {
    free_.push_back(linked_.front());
    linked_.pop_front();
    link_decoded_jobs();  // a gap may be waiting for a free job
    work_ready_.notify_one();
  }
  chunk_ready_.wait(lock, [&] {
    return failure_ || (linked_.empty() ? chain_ended_ : linked_[0]->stage == Stage::kResolved);
  });
  if (failure_) std::rethrow_exception(failure_);
  reader_holds_oldest_ = !linked_.empty();
  return linked_.empty() ? nullptr : &linked_.front()->chunk;
}

void ChunkScheduler::work() {
  std::unique_lock lock(mutex_);
  try {
    run_jobs(lock);
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    failure_ = std::current_exception();
    stopping_ = true;
    chunk_ready_.notify_one();
  }
}

void ChunkScheduler::run_jobs(std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  BitReader reader(file_);
  const auto decoder = std::make_unique<BlockDecoder>();
  lock.lock();
  while (!stopping_) {
    Job* const job = claim_job();
    if (job == nullptr) {
      work_ready_.wait(lock);
      continue;
    }
    const bool resolving = job->stage == Stage::kResolving;
    lock.unlock();
    work_ready_.notify_one();  // there may be more; if so, that worker wakes the next
    if (resolving) {
      job->chunk.resolve();
    } else {
      decode(*job, reader, *decoder);
    }
    lock.lock();
    job->stage = resolving ? Stage::kResolved : Stage::kDecoded;
    link_decoded_jobs();
    if (resolving || chain_ended_) chunk_ready_.notify_one();
  }
}

void ChunkScheduler::decode(Job& job, BitReader& reader, BlockDecoder& decoder) {
  job.start_bit.reset();
  try {
    reader.seek(job.begin_bit);
    if (job.is_guess && !find_dynamic_block(reader, job.limit_bit)) return;
    const std::uint64_t start_bit = reader.position();
    job.chunk.decode(reader, decoder, job.limit_bit);
    if (job.chunk.end_bit() > start_bit) job.start_bit = start_bit;
  } catch (const InputError&) {
    // The chain will end here, and the serial inflater meet the fault if the reader gets that far.
    job.start_bit.reset();
  }
}

// What the reader needs soonest comes first.
ChunkScheduler::Job* ChunkScheduler::claim_job() {
  for (Job* job : linked_) {
    if (job->stage != Stage::kToResolve) continue;
    job->stage = Stage::kResolving;
    return job;
  }
  if (chain_ended_) return nullptr;
  Job* job = nullptr;
  if (!unlinked_.empty() && unlinked_.front()->stage == Stage::kToDecode) {
    job = unlinked_.front();
  } else {
    // The last free job is kept for a gap, on which all guessed chunks would be waiting.
    if (free_.size() <= 1 || next_range_bit_ >= 8 * file_.size) return nullptr;
    job = unlinked_.emplace_back(take_free_job());
    job->begin_bit = next_range_bit_;
    job->limit_bit = next_range_bit_ += range_bits_;
    job->is_guess = job->begin_bit != chain_bit_;
  }
  job->stage = Stage::kDecoding;
  return job;
}

// The one used last, so that memory which is not needed stays untouched.
ChunkScheduler::Job* ChunkScheduler::take_free_job() {
  Job* const job = free_.back();
  free_.pop_back();
  return job;
}

void ChunkScheduler::link_decoded_jobs() {
  while (!chain_ended_ && !unlinked_.empty() && unlinked_.front()->stage == Stage::kDecoded) {
    Job& job = *unlinked_.front();
    if (job.start_bit == chain_bit_ && job.chunk.link(window_)) {
      append_to_chain(job);
    } else if (job.start_bit && *job.start_bit > chain_bit_) {  // the chunk before stopped short
      if (free_.empty()) return;
      aim_at_gap(*unlinked_.emplace_front(take_free_job()), *job.start_bit);
    } else if (!job.is_guess || ++failed_guesses_ > kMostFailedGuesses) {
      chain_ended_ = true;
    } else if (job.limit_bit > chain_bit_) {
      aim_at_gap(job, job.limit_bit);
    } else {
      free_.push_back(&job);
      unlinked_.pop_front();
    }
  }
  if (unlinked_.empty() && next_range_bit_ >= 8 * file_.size) chain_ended_ = true;
}

void ChunkScheduler::append_to_chain(Job& job) {
  if (job.is_guess) failed_guesses_ = 0;
  const std::uint64_t stored_bits = job.chunk.end_bit() - chain_bit_;
  const std::uint64_t ideal_bits =
      stored_bits * tuning_.chunk_bytes / (job.chunk.content_bytes() + 1);
  range_bits_ =
      (range_bits_ + std::min<std::uint64_t>(ideal_bits, 8 * tuning_.chunk_bytes)) / 2 + 1;
  chain_bit_ = job.chunk.end_bit();
  job.stage = Stage::kToResolve;
  linked_.push_back(&job);
  unlinked_.pop_front();
}

void ChunkScheduler::aim_at_gap(Job& job, std::uint64_t limit_bit) const {
  job.stage = Stage::kToDecode;
  job.begin_bit = chain_bit_;
  job.limit_bit = limit_bit;
  job.is_guess = false;
}

}  // namespace gpualign::inflate
