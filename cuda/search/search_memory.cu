#include "search/search_memory.cuh"

#include <algorithm>

#include "gpualign/error.hpp"
#include "gpualign/search/arena.hpp"
#include "gpualign/system.hpp"

namespace gpualign::cuda {
namespace {

u32 grid_blocks(Device& device, const SearchKernel& kernel, u32 arena_bytes, u64 budget,
                u64 most_threads) {
  const u64 resident =
      device.resident_blocks(reinterpret_cast<const void*>(kernel.function), kBlockThreads);
  const u64 affordable = budget * 2 / 3 / (arena_bytes + kernel.worker_bytes) / kBlockThreads;
  return static_cast<u32>(
      std::max<u64>(1, std::min({resident, affordable, most_threads / kBlockThreads})));
}

}  // namespace

SearchMemory::SearchMemory(Device& device, const SearchKernel& kernel, u32 arena_bytes, u64 budget,
                           u64 most_threads)
    : device_(device),
      parking_(device, grid_blocks(device, kernel, arena_bytes, budget, most_threads),
               kernel.worker_bytes),
      own_arenas_(device, parking_.threads() * arena_bytes, "the search"),
      lending_budget_(budget - std::min<u64>(budget, own_arenas_.bytes() + parking_.bytes())) {
  u64 bytes = arena_bytes;
  for (Stock& stock : stocks_) {
    stock.bytes = static_cast<u32>(bytes);
    bytes = search::Arena::next_size(bytes);
  }
}

void SearchMemory::describe(SearchTask& task) const {
  task.own_arenas = own_arenas_.data();
  for (u32 tier = 0; tier < kTiers; ++tier) {
    const Stock& stock = stocks_[tier];
    task.tiers[tier] = {stock.shelf.data(), recalling_ ? 0 : stock.count, stock.bytes};
  }
}

void SearchMemory::supply(const SearchState& state) {
  if (state.exhausted != 0) throw MemoryError(search::Arena::kExhausted);
  if (recalling_ && state.borrowers > 0) return;
  if (recalling_) clear_stocks();
  // The largest come first: they are the hardest to fit.
  for (u32 tier = kTiers - 1; tier > 0; --tier) {
    Stock& stock = stocks_[tier];
    if (state.waiting[tier] == 0 || grow(stock, state.waiting[tier]) || stock.count > 0) continue;
    if (stocked_bytes_ == 0) {
      throw MemoryError("too little GPU memory: the search of one read needs " +
                        format_bytes(stock.bytes) + " and " + format_bytes(lending_budget_) +
                        " are left for it; allow more, or use --device cpu");
    }
    // Not in the round that cleared the stocks: the larger arenas must get their turn.
    if (state.borrowers > 0 || !recalling_) {
      recalling_ = true;
      return;
    }
  }
  recalling_ = false;
}

// Takes at most half of what is left, unless a single arena needs more.
bool SearchMemory::grow(Stock& stock, u32 waiting) {
  const u64 left = lending_budget_ - stocked_bytes_;
  const u64 affordable = left / (stock.count == 0 && left / 2 < stock.bytes ? 1 : 2) / stock.bytes;
  const u64 wanted = std::max<u64>(u64{2} * waiting, stock.count);
  const u64 count = std::min({wanted, affordable, parking_.threads() - stock.count});
  if (count == 0) return false;
  try {
    if (stock.count == 0) stock.shelf = {device_, parking_.threads(), "the search"};
    stock.slabs.emplace_back(device_, count * stock.bytes, "the search");
  } catch (const MemoryError&) {
    // Another process has taken memory since we planned. What is stocked may still do.
    lending_budget_ = stocked_bytes_ + left / 2;
    return grow(stock, waiting);
  }
  std::vector<char*> arenas(count);
  for (u64 i = 0; i < count; ++i) arenas[i] = stock.slabs.back().data() + i * stock.bytes;
  device_.copy(stock.shelf.data() + stock.count, arenas.data(), count * sizeof(char*));
  stock.count += static_cast<u32>(count);
  stocked_bytes_ += count * stock.bytes;
  return true;
}

void SearchMemory::clear_stocks() {
  for (Stock& stock : stocks_) {
    stock.slabs.clear();
    stock.count = 0;
  }
  stocked_bytes_ = 0;
}

}  // namespace gpualign::cuda
