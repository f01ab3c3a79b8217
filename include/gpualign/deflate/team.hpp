// The compressor is written as steps that a team of threads takes together. A Team has
//
//   for_each(count, work)   calls work(i) for each i below count, in any order or all at once,
//                           and returns when all are done
//
// A step's items share memory only through the operations below, whose order does not matter. So
// every team writes the same bytes, and a plain loop on the host tests what a thread block runs.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::deflate {

#ifdef __CUDA_ARCH__
GPUALIGN_HD void shared_add(u32& word, u32 value) {
  atomicAdd(&word, value);
}
GPUALIGN_HD void shared_max(u32& word, u32 value) {
  atomicMax(&word, value);
}
GPUALIGN_HD void shared_or(u32& word, u32 value) {
  atomicOr(&word, value);
}
GPUALIGN_HD void shared_xor(u32& word, u32 value) {
  atomicXor(&word, value);
}
#else
GPUALIGN_HD void shared_add(u32& word, u32 value) {
  word += value;
}
GPUALIGN_HD void shared_max(u32& word, u32 value) {
  word = value > word ? value : word;
}
GPUALIGN_HD void shared_or(u32& word, u32 value) {
  word |= value;
}
GPUALIGN_HD void shared_xor(u32& word, u32 value) {
  word ^= value;
}
#endif

}  // namespace gpualign::deflate
