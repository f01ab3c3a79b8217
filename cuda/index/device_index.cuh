// The index in a card's memory, with the tables derived from it.
#pragma once

#include <vector>

#include "device.cuh"
#include "gpualign/index_image.hpp"
#include "search/memory_plan.hpp"
#include "search/staging.cuh"

namespace gpualign::cuda {

class DeviceIndex {
 public:
  DeviceIndex(Device& device, const IndexImage& image, const MemoryPlan& plan, unsigned threads);

  [[nodiscard]] const search::IndexView& view() const { return view_; }

 private:
  void* allocate(std::size_t bytes, const char* purpose);
  void add_dense_samples(search::BwtView& bwt, const IndexHalf& half);
  template <typename Row>
  void add_kmer_tables(search::BwtView& bwt, search::u32 longest);

  Device& device_;
  Staging staging_;
  std::vector<DeviceArray<char>> tables_;
  search::IndexView view_;
};

}  // namespace gpualign::cuda
