// The GPU sorter in a build without nvcc.
#include <stdexcept>

#include "cuda/runtime/devices.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {

std::unique_ptr<GpuSorter> open_gpu_sorter(const DeviceOptions& options) {
  static_cast<void>(select_gpus(options));  // throws the cause
  throw std::logic_error("a build without CUDA found a GPU");
}

}  // namespace gpualign::build
