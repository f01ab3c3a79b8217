// The linker sends the back end's calls of some CUDA functions through here.
#include "cuda/traps.hpp"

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

cudaError_t __real_cudaDriverGetVersion(int* version);
cudaError_t __wrap_cudaDriverGetVersion(int* version) {
  return cuda_cannot_start ? cudaErrorMemoryAllocation : __real_cudaDriverGetVersion(version);
}

cudaError_t __real_cudaSetDevice(int ordinal);
cudaError_t __wrap_cudaSetDevice(int ordinal) {
  return cards_are_held ? cudaErrorDevicesUnavailable : __real_cudaSetDevice(ordinal);
}

// Called once at the end of every launch.
cudaError_t __real_cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end);
cudaError_t __wrap_cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return launches.springs() ? cudaErrorLaunchTimeout : __real_cudaEventElapsedTime(ms, start, end);
}
}
