#include "cuda/aligners/bowtie1/search_memory.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "cuda/aligners/bowtie1/memory_plan.hpp"
#include "gpualign/aligners/bowtie1/arena.hpp"

namespace gpualign::bowtie1 {
namespace {

u32 grid_blocks(cuda::Device& device, const SearchKernel& kernel, u32 arena_bytes, u64 budget,
                u64 most_threads) {
  const u64 resident = device.resident_blocks(kernel.function, cuda::kBlockThreads);
  const u64 affordable = budget * 2 / 3 / (arena_bytes + kernel.worker_bytes) / cuda::kBlockThreads;
  return static_cast<u32>(
      std::max<u64>(1, std::min({resident, affordable, most_threads / cuda::kBlockThreads})));
}

}  // namespace

SearchMemory::SearchMemory(cuda::Device& device, const SearchKernel& kernel, u32 arena_bytes,
                           u64 budget, u64 most_threads)
    : device_(device),
      parking_(device, grid_blocks(device, kernel, arena_bytes, budget, most_threads),
               kernel.worker_bytes),
      own_arenas_(device, parking_.threads() * arena_bytes, "the search") {
  pools_[0].bytes = arena_bytes;
  // Each tier may have half of what the smaller ones leave, so none can starve another.
  u64 left = budget - std::min<u64>(budget, own_arenas_.bytes() + parking_.bytes());
  for (u32 tier = 1; tier < kTiers; ++tier) {
    ArenaPool& pool = pools_[tier];
    pool.bytes = static_cast<u32>(Arena::next_size(pools_[tier - 1].bytes));
    pool.most = std::min<u64>(left / 2 / pool.bytes, parking_.threads());
    left -= pool.most * pool.bytes;
  }
}

void SearchMemory::describe(SearchTask& task) const {
  task.own_arenas = own_arenas_.data();
  for (u32 tier = 0; tier < kTiers; ++tier) {
    const ArenaPool& pool = pools_[tier];
    const bool refused = tier > 0 && pool.most == 0;
    task.tiers[tier] = {pool.entries.data(), pool.count, pool.bytes, refused ? 1U : 0U};
  }
}

bool SearchMemory::supply(const SearchState& state) {
  bool added = false;
  for (u32 tier = 1; tier < kTiers; ++tier) {
    const u32 before = pools_[tier].count;
    grow(pools_[tier], state.borrowers[tier]);
    added |= pools_[tier].count > before;
  }
  return added;
}

void SearchMemory::grow(ArenaPool& pool, u32 borrowers) {
  const u64 count = std::min(arenas_to_add(pool.count, borrowers), pool.most - pool.count);
  if (count == 0) return;
  try {
    if (pool.count == 0) pool.entries = {device_, pool.most, "the search"};
    pool.slabs.emplace_back(device_, count * pool.bytes, "the search");
  } catch (const MemoryError&) {
    // Another process has taken memory since we planned. The next launch asks for less.
    pool.most = pool.count + count / 2;
    return;
  }
  std::vector<char*> arenas(count);
  for (u64 i = 0; i < count; ++i) arenas[i] = pool.slabs.back().data() + i * pool.bytes;
  device_.copy(pool.entries.data() + pool.count, arenas.data(), count * sizeof(char*));
  pool.count += static_cast<u32>(count);
}

}  // namespace gpualign::bowtie1
