// Locates the rows that the search deferred, on many threads.
#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "gpualign/search/index_view.hpp"
#include "gpualign/search/result_format.hpp"
#include "search/staging.cuh"
#include "search/time_slice.cuh"

namespace gpualign::cuda {

// May be called from any thread.
class DeviceLocator {
 public:
  DeviceLocator(Device& device, const search::IndexView& index, Staging& staging)
      : device_(device), index_(index), staging_(staging) {}

  void locate(std::span<search::RowQuery> rows);

 private:
  template <typename Row>
  void locate_piece(std::span<search::RowQuery> rows);

  Device& device_;
  search::IndexView index_;
  Staging& staging_;
  std::mutex turn_;  // guards the rest, which is allocated on first use
  std::optional<Parking> parking_;
  DeviceArray<search::RowQuery> rows_;
  DeviceArray<SliceState> state_;
};

}  // namespace gpualign::cuda
