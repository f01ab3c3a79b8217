// The linker sends the back end's calls of three CUDA functions through here.
#include "gpu/traps.hpp"

#include <cuda_runtime.h>

#include <cstddef>

using namespace gpualign::testing;

extern "C" {

cudaError_t __real_cudaMalloc(void** memory, std::size_t bytes);
cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  return __real_cudaMalloc(memory, allocations.springs() ? std::size_t{1} << 50 : bytes);
}

cudaError_t __real_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags);
cudaError_t __wrap_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  if (pinning_fails) ++pinnings_refused;
  return __real_cudaHostRegister(pinning_fails ? nullptr : memory, bytes, flags);
}

// Called once at the end of every launch.
cudaError_t __real_cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end);
cudaError_t __wrap_cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return launches.springs() ? cudaErrorLaunchTimeout : __real_cudaEventElapsedTime(ms, start, end);
}
}
