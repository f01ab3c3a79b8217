// The search kernel's grid, and the memory of its threads.
#pragma once

#include <array>
#include <vector>

#include "cuda/aligners/bowtie1/search_task.hpp"

namespace gpualign::bowtie1 {

class SearchMemory {
 public:
  // The grid is as large as the card holds at once, as `budget` allows, and at most
  // `most_threads`.
  SearchMemory(cuda::Device& device, const SearchKernel& kernel, u32 arena_bytes, u64 budget,
               u64 most_threads);

  [[nodiscard]] const cuda::Parking& parking() const { return parking_; }
  void describe(SearchTask& task) const;

  // Adds larger arenas where a launch left too few to spare, or refuses them. True if it added any.
  [[nodiscard]] bool supply(const SearchState& state);

 private:
  struct ArenaPool {
    u32 bytes = 0;
    u32 count = 0;
    u64 most = 0;
    cuda::DeviceArray<char*> entries;
    std::vector<cuda::DeviceArray<char>> slabs;
  };

  void grow(ArenaPool& pool, u32 borrowers);

  cuda::Device& device_;
  cuda::Parking parking_;
  cuda::DeviceArray<char> own_arenas_;
  std::array<ArenaPool, kTiers> pools_;
};

}  // namespace gpualign::bowtie1
