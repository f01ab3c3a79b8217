#include "io/temporary_name.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "io/output_file.hpp"

namespace gpualign {
namespace {

// A signal handler can reach nothing but globals. The list is intrusive because its lock's holder
// must never wait for the allocator, which the interrupted thread may be inside.
std::atomic_flag list_busy;
TemporaryName* first_claimed = nullptr;

// Blocks signals too, so that a handler never waits for its own thread.
void lock_list(sigset_t& earlier_mask) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask);
  while (list_busy.test_and_set(std::memory_order_acquire)) sched_yield();
}

class ListLock {
 public:
  ListLock() { lock_list(earlier_mask_); }
  ~ListLock() {
    list_busy.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  }
  ListLock(const ListLock&) = delete;
  ListLock& operator=(const ListLock&) = delete;

 private:
  sigset_t earlier_mask_{};
};

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

// Holds only a hash of the final name, so that no pattern for results matches it.
std::string name_prefix(const std::filesystem::path& file) {
  return ".gpualign-" + std::to_string(std::hash<std::string>{}(file.filename())) + "-";
}

std::string fresh_path(const std::filesystem::path& file) {
  const auto ticks = std::chrono::steady_clock::now().time_since_epoch().count();
  return file.parent_path() /
         (name_prefix(file) + std::to_string(getpid()) + "-" + std::to_string(ticks) + ".tmp");
}

}  // namespace

int TemporaryName::claim(const std::string& file, const std::function<int(const char*)>& create) {
  while (true) {
    std::string candidate = fresh_path(file);
    const ListLock lock;
    const int result = create(candidate.c_str());
    if (result >= 0) {
      path_.swap(candidate);
      next_ = first_claimed;
      first_claimed = this;
    }
    if (result >= 0 || errno != EEXIST) return result;
  }
}

void TemporaryName::remove() noexcept {
  if (path_.empty()) return;
  unlink(path_.c_str());
  const ListLock lock;
  TemporaryName** link = &first_claimed;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  path_.clear();
}

void TemporaryName::remove_all_for_good() noexcept {
  sigset_t earlier_mask;
  lock_list(earlier_mask);  // never released: no other thread claims a name after this
  for (const TemporaryName* name = first_claimed; name != nullptr; name = name->next_) {
    unlink(name->path_.c_str());
  }
}

void TemporaryName::remove_all_and_die(int signal) {
  remove_all_for_good();
  set_handler(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);  // a container's first process outlives its own signals
}

void remove_abandoned_temporaries(const std::string& path) {
  const std::filesystem::path file = replaced_file(path);
  if (file.empty()) return;
  const std::string prefix = name_prefix(file);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path() / ".", ignored)) {
    if (entry.path().filename().native().starts_with(prefix)) unlink(entry.path().c_str());
  }
}

void install_signal_cleanup() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_IGN) set_handler(signal, TemporaryName::remove_all_and_die);
  }
  set_handler(SIGXFSZ, SIG_IGN);
  std::at_quick_exit(TemporaryName::remove_all_for_good);  // run_program's end without unwinding
}

}  // namespace gpualign
