// Locates the rows that the search deferred, on many threads.
#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "cuda/runtime/staging.cuh"
#include "cuda/runtime/time_slice.cuh"
#include "gpualign/aligners/bowtie1/result_format.hpp"
#include "gpualign/index/index_view.hpp"

namespace gpualign::cuda {

// May be called from any thread.
class DeviceLocator {
 public:
  DeviceLocator(Device& device, const IndexView& index, Staging& staging)
      : device_(device), index_(index), staging_(staging) {}

  void locate(std::span<bowtie1::RowQuery> rows);

 private:
  template <typename Row>
  void locate_piece(std::span<bowtie1::RowQuery> rows);

  Device& device_;
  IndexView index_;
  Staging& staging_;
  std::mutex turn_;  // guards the rest, which is allocated on first use
  std::optional<Parking> parking_;
  DeviceArray<bowtie1::RowQuery> rows_;
  DeviceArray<SliceState> state_;
};

}  // namespace gpualign::cuda
