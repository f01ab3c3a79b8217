#include "reads/line_index.hpp"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace gpualign::reads {
namespace {

// A block is still in the first-level cache when the cutter checks its records.
constexpr std::size_t kBlockBytes = 8192;
constexpr std::size_t kStepBytes = 64;

std::uint32_t* find_portably(const char* text, std::size_t from, std::size_t to, char terminator,
                             std::uint32_t* out) {
  while (const void* found = std::memchr(text + from, terminator, to - from)) {
    from = static_cast<std::size_t>(static_cast<const char*>(found) - text);
    *out++ = static_cast<std::uint32_t>(from++);
  }
  return out;
}

#if defined(__x86_64__)
// Writes offsets in fours, needed or not: a branch on their exact number would often be missed.
// It never writes more offsets than it reads bytes.
__attribute__((target("avx2,bmi,popcnt"))) std::uint32_t* find_with_avx2(
    const char* text, std::size_t from, std::size_t to, char terminator, std::uint32_t* out) {
  constexpr std::size_t kPrefetchBytes = 2048;
  const __m256i wanted = _mm256_set1_epi8(terminator);
  for (; from < to; from += kStepBytes) {
    const auto* step = reinterpret_cast<const __m256i*>(text + from);
    // Past the end of the text this is no valid pointer, and a prefetch needs none.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<void*>(std::uintptr_t(step) + kPrefetchBytes));
    const std::uint32_t low =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(step), wanted));
    const std::uint32_t high =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(step + 1), wanted));
    std::uint64_t found = std::uint64_t{high} << 32 | low;
    std::uint32_t* next = out;
    out += _mm_popcnt_u64(found);
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        *next++ = static_cast<std::uint32_t>(from + _tzcnt_u64(found));
        found = _blsr_u64(found);
      }
    } while (found != 0);
  }
  return out;
}
#endif

std::uint32_t* find_all(const char* text, std::size_t from, std::size_t to, char terminator,
                        std::uint32_t* out) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
    const std::size_t whole_steps_end = to - (to - from) % kStepBytes;
    out = find_with_avx2(text, from, whole_steps_end, terminator, out);
    from = whole_steps_end;
  }
#endif
  return find_portably(text, from, to, terminator, out);
}

}  // namespace

bool LineIndex::scan(std::size_t count, std::string_view text) {
  if (front_ > 0) {
    std::copy(ends_.begin() + front_, ends_.begin() + back_, ends_.begin());
    back_ -= front_;
    front_ = 0;
  }
  while (back_ < count && scanned_ < text.size()) {
    const std::size_t block = std::min(kBlockBytes, text.size() - scanned_);
    if (ends_.size() < back_ + block) ends_.resize(back_ + block);
    back_ = find_all(text.data(), scanned_, scanned_ + block, terminator_, ends_.data() + back_) -
            ends_.data();
    scanned_ += block;
  }
  return back_ >= count;
}

}  // namespace gpualign::reads
