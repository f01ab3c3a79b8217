#include "aligners/bowtie2/cpu_search.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/popcount_dispatch.hpp"
#include "base/system.hpp"
#include "gpualign/aligners/bowtie2/read_search.hpp"

namespace gpualign::bowtie2 {
namespace {

using Status = ReadSearch::Status;

Status run_until_stopped(const Context& context, ReadSearch& search) {
  return with_fast_popcount([&] {
    Status status = Status::kRunning;
    while (status == Status::kRunning) status = search.step(context, OneThread());
    return status;
  });
}

}  // namespace

CpuSearch::CpuSearch(const Context& context, std::size_t first_arena_bytes, bool may_use_avx2)
    : context_(context), filler_(may_use_avx2) {
  arena_.resize(first_arena_bytes);
}

const Result& CpuSearch::search(const PackedRead& read) {
  for (;; ++reruns_) {
    ReadSearch search(context_.settings, read, Arena(arena_.data(), arena_.size()));
    Status status = Status::kRunning;
    while ((status = run_until_stopped(context_, search)) == Status::kNeedsFill) {
      filler_.compute(context_, search.pending_fill(), search.arena());
    }
    if (status == Status::kDone) {
      result_.resize(search.result_words());
      search.write_result(result_.data());
      return *reinterpret_cast<const Result*>(result_.data());
    }
    if (arena_.size() >= kLargestArenaBytes) {
      throw MemoryError("the search of one read needs more than " +
                        format_bytes(kLargestArenaBytes) + "; narrow it with -k");
    }
    // Steep, because the work done in the smaller arena is lost.
    const std::size_t bytes = std::min(8 * arena_.size(), kLargestArenaBytes);
    arena_ = {};
    arena_.resize(bytes);
  }
}

}  // namespace gpualign::bowtie2
