#include "base/byte_buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace gpualign {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kCacheLineBytes = 64;

}  // namespace

void ByteBuffer::Release::operator()(char* bytes) const {
  std::free(bytes);
}

void ByteBuffer::reallocate(std::size_t capacity) {
  const bool huge = capacity >= kHugePageBytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePageBytes : kCacheLineBytes, capacity + kSlack) != 0) {
    throw std::bad_alloc();
  }
  if (huge) madvise(memory, capacity, MADV_HUGEPAGE);  // advice only: failure is harmless
  if (size_ > 0) std::memcpy(memory, data(), size_);
  bytes_.reset(static_cast<char*>(memory));
  capacity_ = capacity;
}

}  // namespace gpualign
