// Device discovery in a build without nvcc.
#include "base/error.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign {

std::vector<GpuInfo> list_gpus() {
  throw NoGpuError("this program was built without CUDA");
}

std::vector<int> select_gpus(const DeviceOptions& /*options*/) {
  return {list_gpus().front().ordinal};
}

Cards open_cards(const DeviceOptions& /*options*/, const std::vector<int>& /*ordinals*/) {
  throw NoGpuError("this program was built without CUDA");
}

}  // namespace gpualign
