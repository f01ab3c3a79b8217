#include <algorithm>

#include "cuda/runtime/device.hpp"

namespace gpualign::cuda {

static __global__ void do_nothing() {}

const void* empty_kernel() {
  return reinterpret_cast<const void*>(do_nothing);
}

int least_capability() {
  return std::min({__CUDA_ARCH_LIST__}) / 10;
}

}  // namespace gpualign::cuda
