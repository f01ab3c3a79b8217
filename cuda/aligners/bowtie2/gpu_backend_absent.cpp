// The GPU back end in a build without nvcc.
#include "aligners/bowtie2/backend.hpp"
#include "base/error.hpp"

namespace gpualign::bowtie2 {

std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& /*setup*/, const Cards& /*cards*/,
                                          const GpuTuning& /*tuning*/) {
  throw GpuError("this program was built without CUDA");
}

}  // namespace gpualign::bowtie2
