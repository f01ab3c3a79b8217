// The CUDA runtime's own calls for host memory are linked to these. It uses many of their results
// unchecked, so a lack of memory would be a crash, and not the exit status that a scheduler
// retries.
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

namespace {

// Nothing may be thrown through the runtime. run_program's handler reports the failure.
template <typename T>
T* or_terminate(T* memory, bool wanted = true) noexcept {
  if (memory != nullptr || !wanted) return memory;
  try {
    throw std::bad_alloc();
  } catch (...) {
    std::terminate();
  }
}

}  // namespace

extern "C" {

void* __wrap_malloc(std::size_t bytes) {
  return or_terminate(std::malloc(bytes));
}

void* __wrap_calloc(std::size_t count, std::size_t bytes) {
  return or_terminate(std::calloc(count, bytes));
}

void* __wrap_realloc(void* old, std::size_t bytes) {
  return or_terminate(std::realloc(old, bytes), bytes > 0);
}

char* __wrap_strdup(const char* text) {
  return or_terminate(strdup(text));
}

}  // extern "C"
