// Device discovery in a build without nvcc.
#include "gpualign/devices.hpp"
#include "gpualign/error.hpp"

namespace gpualign {

std::vector<GpuInfo> list_gpus() {
  throw NoGpuError("this program was built without CUDA");
}

std::vector<int> select_gpus(const DeviceOptions& /*options*/) {
  return {list_gpus().front().ordinal};
}

}  // namespace gpualign
