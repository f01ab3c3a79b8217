// The index in a card's memory, with the tables derived from it.
#pragma once

#include <vector>

#include "cuda/index/derived_tables.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/staging.hpp"
#include "index/index_image.hpp"

namespace gpualign::cuda {

class DeviceIndex {
 public:
  DeviceIndex(Device& device, const IndexImage& image, DerivedTables derived, unsigned threads);

  [[nodiscard]] const IndexView& view() const { return view_; }

 private:
  void* allocate(std::size_t bytes, const char* purpose);
  void add_dense_samples(BwtView& bwt, const IndexHalf& half);
  template <typename Row>
  void add_kmer_tables(BwtView& bwt, u32 longest);

  Device& device_;
  Staging staging_;
  std::vector<DeviceArray<char>> tables_;
  IndexView view_;
};

}  // namespace gpualign::cuda
