// An LD_PRELOAD library that makes the Nth allocation, or the Nth change to a file, go wrong.
//
//   FAULT_KIND     "allocation" or "write": which calls are counted, from the start of main
//   FAULT_AT       N, from 1; unset for no fault
//   FAULT_LASTS    if set, every later call fails too
//   FAULT_ERRNO    what a failed write reports
//   FAULT_SIGNAL   send this signal at the Nth call instead of failing it
//   FAULT_TALLY    a file that gets the number of calls when main returns
//   FAULT_LIKE_NFS if set, there is no O_TMPFILE and no RENAME_EXCHANGE
//   FAULT_SPARE_DRIVER  if set, what NVIDIA's driver allocates is neither counted nor failed
//
// It stands in for libc's functions, so its state is global and it allocates nothing.
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
}

namespace {

enum class Kind { kNone, kAllocation, kWrite };

struct Plan {
  long at, code, signal;
  bool lasts, like_nfs, spare_driver;
};

using Main = int (*)(int, char**, char**);

Plan plan;
std::atomic<Kind> counted_kind = Kind::kNone;
std::atomic<long> calls = 0;
Main real_main = nullptr;

long setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atol(text) : 0;
}

bool strikes(Kind kind, int code) {
  if (kind != counted_kind) return false;
  const long call = ++calls;
  if (plan.at == 0 || call < plan.at || (call > plan.at && !plan.lasts)) return false;
  if (plan.signal != 0) {
    kill(getpid(), static_cast<int>(plan.signal));
    return false;
  }
  errno = code;
  return true;
}

// The driver also allocates through libc and the loader.
bool may_be_driver(const void* caller) {
  Dl_info library{};
  if (dladdr(caller, &library) == 0) return false;
  for (const char* name : {"libcuda", "libnvidia", "libc.so", "ld-linux"}) {
    if (std::strstr(library.dli_fname, name) != nullptr) return true;
  }
  return false;
}

bool allocation_fails(const void* caller) {
  if (plan.spare_driver && may_be_driver(caller)) return false;
  return strikes(Kind::kAllocation, ENOMEM);
}

bool change_fails() {
  return strikes(Kind::kWrite, static_cast<int>(plan.code));
}

bool write_fails(int descriptor) {
  struct stat status {};
  return descriptor != STDERR_FILENO && fstat(descriptor, &status) == 0 &&
         S_ISREG(status.st_mode) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
         change_fails();
}

template <typename Function>
Function* next_named(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int counting_main(int argc, char** argv, char** environment) {
  plan = {setting("FAULT_AT"),
          setting("FAULT_ERRNO"),
          setting("FAULT_SIGNAL"),
          setting("FAULT_LASTS") != 0,
          setting("FAULT_LIKE_NFS") != 0,
          setting("FAULT_SPARE_DRIVER") != 0};
  if (const char* kind = std::getenv("FAULT_KIND")) {
    counted_kind = std::strcmp(kind, "write") == 0 ? Kind::kWrite : Kind::kAllocation;
  }
  const int status = real_main(argc, argv, environment);
  counted_kind = Kind::kNone;
  if (const char* path = std::getenv("FAULT_TALLY")) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dprintf(file, "%ld", calls.load());
    close(file);
  }
  return status;
}

}  // namespace

#define ALLOCATION_FAILS() allocation_fails(__builtin_return_address(0))

extern "C" {

int __libc_start_main(Main main, int argc, char** argv, void* init, void* fini, void* loader_fini,
                      void* stack_end) {
  real_main = main;
  return next_named<decltype(__libc_start_main)>("__libc_start_main")(
      counting_main, argc, argv, init, fini, loader_fini, stack_end);
}

void* malloc(std::size_t size) noexcept {
  return ALLOCATION_FAILS() ? nullptr : __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  return ALLOCATION_FAILS() ? nullptr : __libc_calloc(count, size);
}

void* realloc(void* old, std::size_t size) noexcept {
  return ALLOCATION_FAILS() ? nullptr : __libc_realloc(old, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ALLOCATION_FAILS() ? nullptr : __libc_memalign(alignment, size);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  *result = ALLOCATION_FAILS() ? nullptr : __libc_memalign(alignment, size);
  return *result != nullptr ? 0 : ENOMEM;
}

void* mmap(void* at, std::size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (ALLOCATION_FAILS()) return MAP_FAILED;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives addresses
  return reinterpret_cast<void*>(syscall(SYS_mmap, at, size, protection, flags, file, offset));
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (ALLOCATION_FAILS()) return EAGAIN;
  using Create = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
  return next_named<Create>("pthread_create")(thread, attributes, body, argument);
}

int open(const char* path, int flags, ...) {
  const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if (nameless && plan.like_nfs) {
    errno = EOPNOTSUPP;
    return -1;
  }
  mode_t mode = 0;
  if (nameless || (flags & O_CREAT) != 0) {
    if (change_fails()) return -1;
    va_list rest;
    va_start(rest, flags);
    mode = va_arg(rest, mode_t);
    va_end(rest);
  }
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

ssize_t write(int file, const void* bytes, std::size_t size) {
  return write_fails(file) ? -1 : syscall(SYS_write, file, bytes, size);
}

ssize_t pwrite(int file, const void* bytes, std::size_t size, off_t offset) {
  return write_fails(file) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

int ftruncate(int file, off_t size) noexcept {
  return write_fails(file) ? -1 : static_cast<int>(syscall(SYS_ftruncate, file, size));
}

// NFS reports a full disk or quota as late as this. The descriptor is closed all the same.
int close(int file) {
  const bool fails = write_fails(file);
  const auto result = static_cast<int>(syscall(SYS_close, file));
  return fails ? -1 : result;
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  if (change_fails()) return -1;
  return static_cast<int>(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to,
              unsigned flags) noexcept {
  if (flags != 0 && plan.like_nfs) {
    errno = EINVAL;
    return -1;
  }
  if (change_fails()) return -1;
  return static_cast<int>(syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}

int rename(const char* from, const char* to) noexcept {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

}  // extern "C"
