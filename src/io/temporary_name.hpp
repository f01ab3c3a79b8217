// Hidden file names that neither an error nor a fatal signal leaves behind.
#pragma once

#include <functional>
#include <string>

namespace gpualign {

class TemporaryName {
 public:
  TemporaryName() = default;
  ~TemporaryName() { remove(); }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  // Tries names beside `file` until `create`, a system call, does not fail with EEXIST. Gives its
  // result, with errno set if that is negative. `create` must not allocate.
  [[nodiscard]] int claim(const std::string& file, const std::function<int(const char*)>& create);

  // Removes whatever has the name by now, if anything does.
  void remove() noexcept;

  [[nodiscard]] const std::string& path() const { return path_; }  // empty: none claimed

  // Removes every claimed name, for a process that is about to end. Safe in a signal handler.
  static void remove_all_for_good() noexcept;
  // And ends it by `signal`.
  [[noreturn]] static void remove_all_and_die(int signal);

 private:
  std::string path_;
  TemporaryName* next_ = nullptr;
};

}  // namespace gpualign
