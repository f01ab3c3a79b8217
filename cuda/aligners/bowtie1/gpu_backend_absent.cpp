// The GPU back end in a build without nvcc.
#include "gpualign/backend.hpp"
#include "gpualign/error.hpp"

namespace gpualign {

std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& /*setup*/,
                                          const DeviceOptions& /*options*/,
                                          const std::vector<int>& /*ordinals*/,
                                          const GpuTuning& /*tuning*/) {
  throw GpuError("this program was built without CUDA");
}

}  // namespace gpualign
