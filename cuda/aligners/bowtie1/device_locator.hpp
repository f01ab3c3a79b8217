// Locates the rows that the search deferred, on many threads.
#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "cuda/runtime/parking.hpp"
#include "cuda/runtime/staging.hpp"
#include "gpualign/aligners/bowtie1/result_format.hpp"
#include "gpualign/index/index_view.hpp"

namespace gpualign::bowtie1 {

// May be called from any thread.
class DeviceLocator {
 public:
  DeviceLocator(cuda::Device& device, const IndexView& index, cuda::Staging& staging)
      : device_(device), index_(index), staging_(staging) {}

  void locate(std::span<RowQuery> rows);

 private:
  template <typename Row>
  void locate_piece(std::span<RowQuery> rows);

  cuda::Device& device_;
  IndexView index_;
  cuda::Staging& staging_;
  std::mutex mutex_;  // guards the rest, which is allocated on first use
  std::optional<cuda::Parking> parking_;
  cuda::DeviceArray<RowQuery> rows_;
  cuda::DeviceArray<cuda::SliceState> state_;
};

}  // namespace gpualign::bowtie1
