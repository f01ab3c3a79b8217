// Marks code that both the CPU and the GPU run.
#pragma once

#include <cassert>

#ifdef __CUDACC__
#define GPUALIGN_HD __host__ __device__ __forceinline__
#else
// Always inlined, so that the caller's choice of instruction set (popcnt) applies to it.
#define GPUALIGN_HD inline __attribute__((always_inline))
#endif

// Keeps a short loop rolled on the GPU, whose instruction cache the engines overflow.
#ifdef __CUDA_ARCH__
#define GPUALIGN_ROLLED _Pragma("unroll 1")
#define GPUALIGN_UNROLLED _Pragma("unroll")
#else
#define GPUALIGN_UNROLLED
#define GPUALIGN_ROLLED
#endif
