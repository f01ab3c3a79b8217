// A warp as the Team of team.hpp and team_fill.hpp.
#pragma once

#include <cstring>

#include "gpualign/aligners/bowtie2/strip_matrix.hpp"

namespace gpualign::bowtie2 {

struct Warp {
  static constexpr u32 kSize = 32;
  static constexpr u32 kAll = ~u32{0};

  static __device__ __forceinline__ u32 rank() { return threadIdx.x % kSize; }
  static __device__ __forceinline__ void sync() { __syncwarp(); }

  static __device__ __forceinline__ u32 ballot(bool vote) {
    sync();
    return __ballot_sync(kAll, vote);
  }

  template <typename Key>
  static __device__ __forceinline__ u32 peers(Key key) {
    sync();
    return __match_any_sync(kAll, key);
  }

  static __device__ __forceinline__ u32 max(u32 value) {
    sync();
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(kAll, value);
#else
    for (u32 distance = kSize / 2; distance > 0; distance /= 2) {
      value = greater(value, __shfl_xor_sync(kAll, value, distance));
    }
    return value;
#endif
  }

  static __device__ __forceinline__ u64 max(u64 value) {
    const u32 high = max(static_cast<u32>(value >> 32));
    return u64{high} << 32 | max(value >> 32 == high ? static_cast<u32>(value) : 0);
  }

  template <typename T>
  static __device__ __forceinline__ T from(u32 rank, T value) {
    u32 words[sizeof(T) / sizeof(u32)];
    static_assert(sizeof words == sizeof value);
    std::memcpy(words, &value, sizeof value);
    sync();
    for (u32& word : words) word = __shfl_sync(kAll, word, rank);
    std::memcpy(&value, words, sizeof value);
    return value;
  }

  template <typename T>
  static __device__ __forceinline__ T from_below(u32 distance, T value) {
    return __shfl_up_sync(kAll, value, distance);
  }

  // Most strips are never read, so they are the first to leave the caches.
  static __device__ __forceinline__ void store_strip(Strip* to, const Strip& strip) {
    __stcs(reinterpret_cast<uint4*>(to),
           {strip.words[0], strip.words[1], strip.words[2], strip.words[3]});
  }
};

}  // namespace gpualign::bowtie2
