// The compressor is written as steps that a team of threads takes together. A Team has
//
//   for_each(count, work)   calls work(i) for each i below count, in any order or all at once,
//                           and returns when all are done
//
// A step's items share memory only through the operations below, whose order does not matter. So
// every team writes the same bytes, and a plain loop on the host tests what a thread block runs.
#pragma once

#include <cstdint>

#include "gpualign/host_device.hpp"

namespace gpualign::deflate {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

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
// These two want a bit set.
GPUALIGN_HD u32 lowest_bit(u32 word) {
  return __ffs(word) - 1;
}
GPUALIGN_HD u32 highest_bit(u32 word) {
  return 31 - __clz(word);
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
GPUALIGN_HD u32 lowest_bit(u32 word) {
  return __builtin_ctz(word);
}
GPUALIGN_HD u32 highest_bit(u32 word) {
  return 31 - __builtin_clz(word);
}
#endif

GPUALIGN_HD u32 lesser(u32 a, u32 b) {
  return a < b ? a : b;
}
GPUALIGN_HD u32 greater(u32 a, u32 b) {
  return a > b ? a : b;
}

}  // namespace gpualign::deflate
